import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { addModelsCommand } from '../../src/cli/models.js';
import { addScanCommand } from '../../src/cli/scan.js';
import { writeTinyClassifier } from '../detect/tiny-classifier.js';
import { startHub } from '../models/mock-hub.js';
import { openWorkspace, runCommand } from './run-command.js';

const PIN = 'da68d0f6023c7aeaf6b256eec549de295d5e8740';
const models = (...args) => runCommand(addModelsCommand, ['models', ...args]);

async function setUp(settings = {}) {
  const { folder } = openWorkspace(settings);
  const source = writeTinyClassifier(join(folder, 'source'), [3, 0], { ignore: [0, 9] });
  const hub = await startHub(
    Object.fromEntries(readdirSync(source).map((name) => [name, readFileSync(join(source, name))])),
  );
  hub.commit = PIN;
  vi.stubEnv('HF_ENDPOINT', hub.url);
  vi.stubEnv('HF_TOKEN', '');
  return { folder, source };
}

it('pulls a model, which then scores under its own threshold until it is removed', async () => {
  const { folder } = await setUp({ named: { 'lpg2-22m': { threshold: 0.6 } } });
  const scan = async () =>
    JSON.parse((await runCommand(addScanCommand, ['scan', '-m', 'lpg2-22m', '--json', 'ignore it'])).out);
  expect((await models('list')).out).toMatch(/builtin \(default\) +installed[\s\S]*lpg2-22m +not installed/);

  const { code, out } = await models('pull', 'lpg2-22m');
  expect(code).toBe(0);
  expect(out).toContain(`Revision: ${PIN}\nLicence: Llama 4 Community License`);
  expect(JSON.parse((await models('list', '--json')).out).at(-1)).toMatchObject({ status: 'installed', revision: PIN });
  expect(await scan()).toMatchObject({ model: 'lpg2-22m', is_safe: false, threshold: 0.6 });

  expect((await models('remove', 'lpg2-22m')).out).toBe('Removed lpg2-22m.');
  expect(readdirSync(join(folder, 'models'))).toEqual([]);
  expect(await scan()).toMatchObject({ model: 'builtin', warning: expect.stringContaining('models pull lpg2-22m') });
});

it("counts a model's external data in its size", async () => {
  const { source } = await setUp({ named: { 'lpg2-22m': { path: 'source' } } });
  const size = async () => JSON.parse((await models('list', '--json')).out).at(-1).bytes;
  const before = await size();
  writeFileSync(join(source, 'model.onnx_data'), Buffer.alloc(5000));
  expect(await size()).toBe(before + 5000);
});

it('gives the command that converts lpg-86m into the right folder', async () => {
  const { folder } = await setUp();
  const command = `convert.py lpg-86m --output "${join(folder, 'models', 'lpg-86m')}"`;
  expect(await models('pull', 'lpg-86m')).toMatchObject({ code: 2, err: expect.stringContaining(command) });
});

it("never deletes or replaces the bundled model or the operator's folder", async () => {
  const { source } = await setUp({ named: { 'lpg2-22m': { path: 'source' } } });
  expect((await models('remove', 'builtin')).err).toContain('part of Wardgate');
  expect((await models('remove', 'lpg2-22m')).err).toContain('your own folder');
  expect((await models('pull', 'lpg2-22m')).err).toContain('nothing to pull');
  expect(existsSync(join(source, 'model.onnx'))).toBe(true);
});

it('shows how to name a repository that is not in the configuration', async () => {
  await setUp();
  expect((await models('pull', 'acme/guard')).err).toMatch(/builtin, lpg-86m[\s\S]*repository: acme\/guard/);
});
