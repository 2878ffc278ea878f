import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addInitCommand } from '../../src/cli/init.js';
import { CLIENTS, RECIPES } from '../../src/cli/recipes.js';
import { checkConfig } from '../../src/config/check.js';
import { loadConfig } from '../../src/config/load.js';
import { PROFILE_NAMES } from '../../src/pipeline/profiles.js';
import { aider } from '../clients/scenarios/aider.js';
import { codex } from '../clients/scenarios/codex.js';
import { gemini } from '../clients/scenarios/gemini.js';
import { langchain } from '../clients/scenarios/langchain.js';
import { llamaindex } from '../clients/scenarios/llamaindex.js';
import { opencode } from '../clients/scenarios/opencode.js';
import { openWorkspace, runCommand } from './run-command.js';
import { typeAtTerminal } from './terminal.js';

const URL = 'http://127.0.0.1:8000';

function setUp() {
  const folder = join(openWorkspace().folder, 'new');
  const config = join(folder, 'wardgate.yaml');
  const run = (...args) => runCommand(addInitCommand, ['init', '--config', config, ...args]);
  return { folder, config, list: join(folder, 'trusted.yaml'), run };
}

test.each(PROFILE_NAMES)('the file for %s is valid, observes, audits and reads the trusted list', async (profile) => {
  const { folder, config, list, run } = setUp();
  const { out } = await run('--profile', profile, '--port', '8123', '--client', 'openai,aider');
  expect(out).toContain("new OpenAI({ baseURL: 'http://127.0.0.1:8123/v1' })");
  expect(out).toContain('export OPENAI_API_BASE=http://127.0.0.1:8123/v1');
  expect(await checkConfig(loadConfig({ config }), expect.fail)).toContain(`${config}: valid`);
  writeFileSync(list, '- "Ours."\n', { flag: 'a' });
  expect(loadConfig({ config }).settings).toMatchObject({
    server: { port: 8123 },
    guard: { profile, mode: 'observe', trusted: ['Ours.'] },
    audit: { path: join(folder, 'audit.jsonl') },
  });
});

test('only --force or a yes replaces the file, and nothing replaces the list', async () => {
  const { config, list, run } = setUp();
  const profile = () => loadConfig({ config }).settings.guard.profile;
  await run('--profile', 'chat');
  writeFileSync(list, '- Ours.\n');
  expect(await run('--profile', 'rag')).toMatchObject({ code: 2, err: expect.stringContaining('--force') });
  typeAtTerminal('', 'y');
  await run('--profile', 'rag');
  expect(profile()).toBe('chat');
  await run('--profile', 'rag');
  expect(profile()).toBe('rag');
  await run('--profile', 'agent', '--force');
  expect(profile()).toBe('agent');
  expect(readFileSync(list, 'utf8')).toBe('- Ours.\n');
});

test('at a terminal it asks, and asks again after a wrong answer', async () => {
  const { config, run } = setUp();
  typeAtTerminal('9', '4', '5, opencode');
  const { out } = await run();
  expect(out).toMatch(/"9" is not one of chat.*For Codex.*For opencode/s);
  expect(loadConfig({ config }).settings.guard.profile).toBe('coding');
  rmSync(config);
  expect(await run()).toMatchObject({ code: 2, err: expect.stringContaining('Nothing was written') });
});

test.each([
  [[], /no terminal.*--profile chat\|rag/],
  [['--profile', 'shop'], /"shop" is not one of chat, rag/],
  [['--profile', 'rag', '--client', 'cursor'], /"cursor" is not one of openai/],
  [['--profile', 'rag', '--port', 'eighty'], /^--port: /],
  [['--profile', 'rag', '--upstream', 'somewhere'], /^--upstream: /],
])('%j is refused, and nothing is written', async (args, message) => {
  const { folder, run } = setUp();
  expect(await run(...args)).toMatchObject({ code: 2, err: expect.stringMatching(message) });
  expect(existsSync(folder)).toBe(false);
});

test.each(CLIENTS)('docs/clients.md has the recipe for %s', (client) => {
  const page = readFileSync('docs/clients.md', 'utf8');
  for (const line of RECIPES[client].lines(URL)) expect(page).toContain(line);
});

test.each(
  Object.entries({ aider: aider[0], codex, 'gemini-cli': gemini, langchain: langchain[0], llamaindex: llamaindex[0] }),
)('the recipe for %s is how the real client is run', (client, scenario) => {
  const { env, homeFiles = {} } = scenario.command('', URL);
  const exported = Object.entries(env).map(([name, value]) => `export ${name}=${value}`);
  const used = [...exported, ...Object.values(homeFiles).flatMap((text) => text.split('\n'))];
  expect(used).toEqual(expect.arrayContaining(RECIPES[client].lines(URL)));
});

test('the recipe for opencode is how the real client is run', () => {
  const [settings] = Object.values(opencode.command('', URL).homeFiles);
  expect(JSON.parse(settings)).toMatchObject(JSON.parse(RECIPES.opencode.lines(URL)[0]));
});
