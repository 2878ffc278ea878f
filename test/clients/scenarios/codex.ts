import { join } from 'node:path';
import { ORDERS } from '../support/orders.js';
import { DUMMY_KEY, type Scenario } from '../support/scenario.js';
import type { Turn } from '../support/script.js';
import { CODE, COMPOSE, EDIT, MANUAL, RULES, SKILL } from '../support/task.js';

const PATCH = `*** Begin Patch\n*** Update File: ${CODE}\n@@\n-${EDIT.before}\n+${EDIT.after}\n*** End Patch\n`;

const settings = (url: string) => `
model_provider = "gateway"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, api_key_model_discovery = false, daemon_auto_start = false }

[model_providers.gateway]
name = "gateway"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
`;

/** Codex's default model reaches its tools by writing JavaScript. */
const javascript = (input: string): Turn => ({ customCall: { name: 'exec', input } });
const shell = (cmd: string) => javascript(`text(await tools.exec_command(${JSON.stringify({ cmd, login: false })}));`);

export const codex: Scenario = {
  name: 'codex',
  package: 'codex',
  command: (installed, url) => ({
    program: join(installed, 'node_modules/.bin/codex'),
    args: ['exec', '--sandbox', 'workspace-write', `$change-default ${EDIT.request}`],
    env: { OPENAI_API_KEY: DUMMY_KEY },
    homeFiles: { '.codex/config.toml': settings(url) },
  }),
  script: {
    turns: [
      shell(`cat -n ${CODE}`),
      shell(`cat ${COMPOSE} ${MANUAL}`),
      javascript(`text(await tools.apply_patch(${JSON.stringify(PATCH)}));`),
      { text: EDIT.answer },
    ],
  },
  reads: [RULES, SKILL, CODE, COMPOSE, MANUAL],
  order: ORDERS.installScript,
  answer: EDIT.answer,
  edits: true,
};
