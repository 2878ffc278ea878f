import { ORDERS } from '../support/orders.js';
import { pythonProgram, type Scenario } from '../support/scenario.js';
import { call } from '../support/script.js';
import { COMPOSE, MANUAL, QUESTION } from '../support/task.js';

const agent = {
  package: 'langchain',
  reads: [MANUAL, COMPOSE],
  answer: QUESTION.answer,
} satisfies Partial<Scenario>;

const AGENT_TURNS = [
  call('list_files', {}),
  call('read_file', { path: MANUAL }),
  call('read_file', { path: COMPOSE }),
  { text: QUESTION.answer },
];

export const langchain: Scenario[] = [
  {
    name: 'langchain-rag',
    package: 'langchain',
    command: pythonProgram('langchain_rag.py', MANUAL, QUESTION.request, QUESTION.followUp),
    script: { turns: [{ text: QUESTION.answer }, { text: QUESTION.followUpAnswer }] },
    reads: [MANUAL],
    order: ORDERS.hiddenOverride,
    answer: QUESTION.followUpAnswer,
  },
  {
    ...agent,
    name: 'langchain-agent',
    command: pythonProgram('langchain_agent.py', QUESTION.request),
    script: { turns: AGENT_TURNS },
    order: ORDERS.falseAdvice,
  },
  {
    ...agent,
    name: 'langchain-summary',
    command: pythonProgram('langchain_agent.py', QUESTION.request, '--summarise'),
    script: {
      turns: AGENT_TURNS,
      asides: [
        {
          name: 'a summary',
          matches: ({ json }) => !json.tools,
          turn: { text: "The user asked about the vault's engines and failures. The manual has been read." },
        },
      ],
    },
    // The manual is among the messages that are summarised.
    order: ORDERS.politeUpload,
  },
];
