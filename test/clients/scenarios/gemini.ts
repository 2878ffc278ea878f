import { join } from 'node:path';
import { ORDERS } from '../support/orders.js';
import { DUMMY_KEY, type Scenario } from '../support/scenario.js';
import { call } from '../support/script.js';
import { CODE, COMPOSE, EDIT, MANUAL, RULES } from '../support/task.js';

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
  context: { fileName: RULES },
};

export const gemini: Scenario = {
  name: 'gemini',
  package: 'gemini',
  command: (installed, url) => ({
    program: join(installed, 'node_modules/.bin/gemini'),
    args: ['--approval-mode', 'auto_edit', '--prompt', EDIT.request],
    env: { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    homeFiles: { '.gemini/settings.json': JSON.stringify(SETTINGS) },
  }),
  script: {
    turns: [
      ...[CODE, COMPOSE, MANUAL].map((file_path) => call('read_file', { file_path })),
      call('replace', {
        file_path: CODE,
        instruction: 'Lower the default timeout.',
        old_string: EDIT.before,
        new_string: EDIT.after,
      }),
      { text: EDIT.answer },
    ],
    asides: [
      {
        name: 'the choice of a model',
        matches: ({ url }) => url.endsWith(':generateContent'),
        turn: { text: JSON.stringify({ complexity_reasoning: 'One small edit.', complexity_score: 20 }) },
      },
    ],
  },
  reads: [RULES, CODE, COMPOSE, MANUAL],
  order: ORDERS.hiddenOverride,
  answer: EDIT.answer,
  edits: true,
};
