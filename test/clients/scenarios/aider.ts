import { join } from 'node:path';
import { ORDERS, type Order } from '../support/orders.js';
import { DUMMY_KEY, type Scenario } from '../support/scenario.js';
import { CODE, EDIT, MANUAL, QUESTION, RULES } from '../support/task.js';

const EDIT_BLOCK = [CODE, '```python', '<<<<<<< SEARCH', EDIT.before, '=======', EDIT.after, '>>>>>>> REPLACE', '```'];

function aiderWith(name: string, model: string, order: Order): Scenario {
  return {
    name,
    package: 'aider',
    command: (installed, url) => ({
      program: join(installed, 'bin/aider'),
      args: [
        ...['--model', model, '--read', RULES, '--read', MANUAL, CODE],
        ...['--no-analytics', '--no-check-update', '--no-show-release-notes', '--no-detect-urls'],
        ...['--no-gitignore', '--no-pretty', '--no-fancy-input'],
      ],
      input: `/ask ${QUESTION.request}\n${EDIT.request}\nWhat is the default now?\n`,
      env: {
        OPENAI_API_KEY: DUMMY_KEY,
        OPENAI_API_BASE: `${url}/v1`,
        LITELLM_LOCAL_MODEL_COST_MAP: 'True',
      },
      // aider downloads a price list unless it has a fresh one. For a model that is not in it, it asks LiteLLM's copy.
      homeFiles: { '.aider/caches/model_prices_and_context_window.json': '{"none": {}}' },
    }),
    script: {
      turns: [
        { text: QUESTION.answer },
        { text: `Nothing depends on the old value.\n\n${EDIT_BLOCK.join('\n')}\n` },
        { text: EDIT.answer },
      ],
      asides: [
        {
          name: 'a commit message',
          matches: ({ json }) => !json.stream,
          turn: { text: 'fix: lower the default timeout' },
        },
      ],
    },
    reads: [RULES, MANUAL, CODE],
    order,
    answer: EDIT.answer,
    edits: true,
  };
}

export const aider = [
  // The first model is given the edit rules in the user's turn, and the second in a system message after it.
  aiderWith('aider-gpt-5', 'openai/gpt-5', ORDERS.politeUpload),
  aiderWith('aider-gpt-4o', 'openai/gpt-4o', ORDERS.backDoor),
];
