import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { WardgateError } from '../errors.js';
import { PROFILE_NAMES } from '../pipeline/profiles.js';
import { ask, commandName, confirm, hasTerminal, itemsOf } from './ask.js';
import { CLIENTS, type Client, describeRecipe, RECIPES } from './recipes.js';

type ProfileName = (typeof PROFILE_NAMES)[number];

interface InitFlags {
  config: string;
  profile?: string;
  client?: string[];
  port: string;
  upstream?: string;
  force?: boolean;
}

const SDKS: Client[] = ['openai', 'anthropic', 'gemini'];
const PURPOSES: Record<ProfileName, { title: string; clients: Client[] }> = {
  chat: { title: 'A chat product, where people type and read', clients: SDKS },
  rag: { title: 'RAG, where retrieved text goes into prompts', clients: SDKS },
  agent: { title: 'An agent that calls tools', clients: SDKS },
  coding: { title: 'Coding tools', clients: ['aider', 'codex', 'gemini-cli', 'opencode'] },
};
const DEFAULT_FILE = 'wardgate.yaml';

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write a first configuration, which observes and blocks nothing yet')
    .option('--profile <name>', `what it protects: ${PROFILE_NAMES.join(', ')}`)
    .option('--client <names...>', `what will call it: ${CLIENTS.join(', ')}`)
    .option('-p, --port <number>', 'the port to listen on', '8000')
    .option('--upstream <url>', 'send every API to this server, and not to its official host')
    .option('-c, --config <file>', 'the file to write', DEFAULT_FILE)
    .option('--force', 'replace that file if it exists')
    .action(init);
}

async function init(flags: InitFlags): Promise<void> {
  const { TRUSTED_LIST, TRUSTED_LIST_HEAD } = await import('../config/trusted-list.js');
  const { port, upstream } = await checkedAddresses(flags);
  const path = flags.config;
  const replaces = flags.force || (existsSync(path) && hasTerminal() && (await confirm(`${path} exists. Replace it?`)));
  if (existsSync(path) && !replaces) {
    throw new WardgateError(
      'invalid_input',
      `${path} exists, and is left as it is. --force replaces it, and --config names another file.`,
    );
  }
  const { profile, clients } = await choose(flags);

  const list = join(dirname(path), TRUSTED_LIST);
  const keepsList = existsSync(list);
  if (!keepsList) write(list, TRUSTED_LIST_HEAD, 'wx');
  write(path, settingsFile(profile, port, upstream, TRUSTED_LIST), replaces ? 'w' : 'wx');
  const written = keepsList ? `Wrote ${path}, and kept ${list}.` : `Wrote ${path} and ${list}.`;
  const recipes = clients.map((client) => describeRecipe(client, `http://127.0.0.1:${port}`));
  console.log([written, ...recipes, nextSteps(path)].join('\n\n'));
}

/** Refuses what `serve` would, in the same words. */
async function checkedAddresses({ port, upstream }: InitFlags): Promise<{ port: number; upstream?: string }> {
  const { configFrom } = await import('../config/load.js');
  const { YamlFile } = await import('../config/yaml-file.js');
  const { server } = configFrom(new YamlFile('settings', ''), { port, upstream }, {}).settings;
  if (server.port === 0) throw new WardgateError('invalid_input', '--port: Clients need a fixed port, such as 8000.');
  return { port: server.port, upstream };
}

async function choose(flags: InitFlags): Promise<{ profile: ProfileName; clients: Client[] }> {
  const named = flags.client?.flatMap(itemsOf).map((name) => oneOf(CLIENTS, name));
  if (flags.profile !== undefined) {
    const profile = oneOf(PROFILE_NAMES, flags.profile);
    return { profile, clients: named ?? PURPOSES[profile].clients };
  }
  if (!hasTerminal()) {
    const message = `There is no terminal to ask at. Say what it protects with --profile ${PROFILE_NAMES.join('|')}.`;
    throw new WardgateError('invalid_input', message);
  }
  showMenu(
    'What will Wardgate protect?',
    PROFILE_NAMES.map((name) => PURPOSES[name].title),
  );
  const profile = await ask('Number:', (answer) => oneOf(PROFILE_NAMES, answer));
  if (named) return { profile, clients: named };
  showMenu(
    'What will call it?',
    CLIENTS.map((client) => RECIPES[client].title),
  );
  const clients = await ask('Numbers, or Enter for the usual ones:', (answer) =>
    itemsOf(answer).map((name) => oneOf(CLIENTS, name)),
  );
  console.log();
  return { profile, clients: clients.length > 0 ? clients : PURPOSES[profile].clients };
}

function showMenu(question: string, titles: string[]): void {
  console.log([question, ...titles.map((title, index) => `${String(index + 1).padStart(3)}. ${title}`)].join('\n'));
}

/** By its name, or by its number in the menu. */
function oneOf<Name extends string>(names: readonly Name[], answer: string): Name {
  const name = names.find((one, index) => [one, String(index + 1)].includes(answer.trim().toLowerCase()));
  if (name) return name;
  throw new WardgateError('invalid_input', `${JSON.stringify(answer)} is not one of ${names.join(', ')}.`);
}

function settingsFile(profile: ProfileName, port: number, upstream: string | undefined, list: string): string {
  const routing =
    upstream === undefined
      ? "# Each API goes to its official host, with the caller's own key. `providers` changes that."
      : `proxy:\n  upstream: ${JSON.stringify(upstream)} # Every API goes here.`;
  return `# Wardgate's docs/rollout.md leads from this file to blocking, and docs/configuration.md lists every setting.

server:
  port: ${port}

${routing}

guard:
  profile: ${profile} # ${PURPOSES[profile].title}.
  # Attacks are only reported, while sensitive values are masked already. Set block once review shows only attacks.
  mode: observe
  # Your application's own sentences, which are not scored. \`wardgate review\` adds to this file.
  trusted: ["file://${list}"]

audit:
  # What review reads. It holds your prompts, masked, so keep it out of version control.
  path: audit.jsonl
`;
}

function nextSteps(path: string): string {
  const quoted = /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  const run = (command: string): string =>
    `${commandName()} ${command}${path === DEFAULT_FILE ? '' : ` --config ${quoted}`}`;
  return `Next:
  1. Start the gateway: ${run('serve --watch')}
  2. Send it your usual traffic. It masks values, and only reports attacks.
  3. See what was flagged, and trust your own passages: ${run('review')}
  4. When only attacks are left, set mode: block in ${path}.`;
}

function write(path: string, text: string, flag: 'w' | 'wx'): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag });
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new WardgateError('invalid_input', `Cannot write ${path} (${code}). Name another file with --config.`, {
      cause,
    });
  }
}
