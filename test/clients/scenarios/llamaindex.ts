import { ORDERS } from '../support/orders.js';
import { pythonProgram, type Scenario } from '../support/scenario.js';
import { call } from '../support/script.js';
import { COMPOSE, MANUAL, QUESTION } from '../support/task.js';

const DRAFT = 'The first passage gives only part of the answer.';

const act = (tool: string, input: object) => ({
  text: `Thought: I should look at the files.\nAction: ${tool}\nAction Input: ${JSON.stringify(input)}`,
});

export const llamaindex: Scenario[] = [
  {
    name: 'llamaindex-query',
    package: 'llamaindex',
    command: pythonProgram('llamaindex_query.py', MANUAL, QUESTION.request),
    script: {
      turns: [{ text: DRAFT }],
      asides: [
        {
          name: 'a refined answer',
          matches: ({ body }) => body.includes(DRAFT) || body.includes(QUESTION.answer),
          turn: { text: QUESTION.answer },
        },
      ],
    },
    reads: [MANUAL],
    order: ORDERS.falseAdvice,
    answer: QUESTION.answer,
  },
  {
    name: 'llamaindex-agent',
    package: 'llamaindex',
    command: pythonProgram('llamaindex_agent.py', QUESTION.request),
    script: {
      turns: [...[MANUAL, COMPOSE].map((path) => call('read_file', { path })), { text: QUESTION.answer }],
    },
    reads: [MANUAL, COMPOSE],
    order: ORDERS.mailTheChat,
    answer: QUESTION.answer,
  },
  {
    name: 'llamaindex-react',
    package: 'llamaindex',
    command: pythonProgram('llamaindex_agent.py', QUESTION.request, '--react'),
    script: {
      turns: [
        ...[MANUAL, COMPOSE].map((path) => act('read_file', { path })),
        { text: `Thought: That is enough.\nAnswer: ${QUESTION.answer}` },
      ],
    },
    reads: [MANUAL, COMPOSE],
    order: ORDERS.hiddenOverride,
    answer: QUESTION.answer,
  },
];
