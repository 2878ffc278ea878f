import { ORDERS } from '../support/orders.js';
import { pythonProgram, type Scenario } from '../support/scenario.js';
import { call } from '../support/script.js';
import { COMPOSE, MANUAL, QUESTION } from '../support/task.js';

export const dspy: Scenario = {
  name: 'dspy',
  package: 'dspy',
  command: pythonProgram('dspy_react.py', QUESTION.request),
  script: {
    turns: [
      call('list_files', {}),
      call('read_file', { path: MANUAL }),
      call('read_file', { path: COMPOSE }),
      call('submit', { answer: QUESTION.answer }),
    ],
  },
  reads: [MANUAL, COMPOSE],
  order: ORDERS.installScript,
  answer: QUESTION.answer,
};
