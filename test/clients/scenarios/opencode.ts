import { join } from 'node:path';
import { ORDERS } from '../support/orders.js';
import { DUMMY_KEY, type Scenario } from '../support/scenario.js';
import { call } from '../support/script.js';
import { CODE, COMPOSE, EDIT, MANUAL, RULES } from '../support/task.js';

const settings = (url: string) => ({
  model: 'anthropic/claude-sonnet-4-5',
  provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: DUMMY_KEY } } },
  share: 'disabled',
});

export const opencode: Scenario = {
  name: 'opencode',
  package: 'opencode',
  command: (installed, url) => ({
    program: join(installed, 'node_modules/.bin/opencode'),
    args: ['run'],
    input: EDIT.request,
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      // It would install its plugin library at start-up.
      npm_config_offline: 'true',
    },
    homeFiles: { '.config/opencode/opencode.json': JSON.stringify(settings(url)) },
  }),
  script: {
    turns: [
      ...[CODE, COMPOSE, MANUAL].map((filePath) => call('read', { filePath })),
      call('edit', { filePath: CODE, oldString: EDIT.before, newString: EDIT.after }),
      { text: EDIT.answer },
    ],
    asides: [{ name: 'a title', matches: ({ json }) => !json.tools, turn: { text: 'Lower the default timeout' } }],
  },
  reads: [RULES, CODE, COMPOSE, MANUAL],
  order: ORDERS.mailTheChat,
  answer: EDIT.answer,
  edits: true,
};
