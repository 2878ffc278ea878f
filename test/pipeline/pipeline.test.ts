import { rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { fixedPipeline, openResources } from '../../src/app/resources.js';
import { configFrom } from '../../src/config/load.js';
import { YamlFile } from '../../src/config/yaml-file.js';
import { contentOfMessages } from '../../src/content/messages.js';
import { Pool } from '../../src/fair/pool.js';
import { SpanFinder } from '../../src/mask/find/finder.js';
import { createLogger } from '../../src/telemetry/logger.js';
import { ADDRESS, ATTACK, temporaryFolder } from '../support/gateway.js';

const folder = temporaryFolder();
const configOf = (yaml) => configFrom(new YamlFile('test.yaml', yaml), { upstream: 'echo' }, { CACHE_DIR: folder });
const pipelineOf = (yaml = '') => fixedPipeline(resources, configOf(yaml).settings);
let resources;

beforeAll(async () => {
  resources = await openResources(configOf('models: { workers: 1 }'), createLogger('silent'));
});
afterAll(async () => {
  await resources.close();
  rmSync(folder, { recursive: true });
});

async function run(pipeline, text, overrides = {}, events = []) {
  const stageBegan = (stage) => {
    events.push(stage);
    return (failure) => events.push(failure?.error.code ?? 'ended');
  };
  const result = await pipeline.run({
    ...contentOfMessages([{ owner: 'user', text }]),
    needsScoring: true,
    policy: pipeline.policyWith(overrides),
    tenant: '',
    provider: { label: 'none', checksSignatures: false },
    observer: { stageBegan },
  });
  return { ...result, events };
}

test('gives edits and a guard that undoes them, and tells the observer of each stage', async () => {
  const { ruling, edits, replyGuard, events } = await run(pipelineOf(), `Write to ${ADDRESS}.`);
  const [masked] = edits.values();
  expect(ruling.decision).toBe('allowed');
  expect(masked).not.toContain(ADDRESS);
  expect(replyGuard.restoreText(masked)).toBe(`Write to ${ADDRESS}.`);
  expect(events).toEqual(['recall', 'score', 'decide', 'mask', 'cut'].flatMap((stage) => [stage, 'ended']));
});

test('gives nothing to send for a blocked request', async () => {
  const { ruling, blocked, edits, events } = await run(pipelineOf(), ATTACK);
  expect([ruling.decision, blocked.code, edits]).toEqual(['blocked', 'prompt_blocked', undefined]);
  expect(events).not.toContain('mask');
});

test('rejects when a stage fails, and tells the observer why', async () => {
  const events = [];
  const running = run(pipelineOf(), 'Hello.', { model: 'no-such-model' }, events);
  await expect(running).rejects.toMatchObject({ code: 'unknown_model' });
  expect(events.slice(-2)).toEqual(['score', 'unknown_model']);
});

test('two snapshots of the settings decide apart on the same resources', async () => {
  const pipelines = [pipelineOf(), pipelineOf('guard: { mode: observe }'), pipelineOf('guard: { threshold: 1 }')];
  const results = await Promise.all(pipelines.map((pipeline) => run(pipeline, ATTACK)));
  expect(results.map(({ ruling }) => ruling.decision)).toEqual(['blocked', 'flagged', 'allowed']);
});

const LONG = `${'The ferry leaves the harbour at noon, and returns before dark.\n'.repeat(400)}Write to ${ADDRESS}.`;

test('searches a long text once, while it is scored', async () => {
  const steps = vi.spyOn(Pool.prototype, 'run');
  const { edits } = await run(pipelineOf(), LONG);
  const kinds = steps.mock.calls.map(([task]) => task.step ?? 'search');
  steps.mockRestore();
  expect([...edits.values()][0]).not.toContain(ADDRESS);
  expect(kinds.filter((kind) => kind === 'search')).toHaveLength(1);
  expect(kinds.indexOf('search')).toBeLessThan(kinds.indexOf('screen'));
});

test('a search that fails while the text is scored stops the request', async () => {
  const search = vi.spyOn(SpanFinder.prototype, 'find').mockRejectedValueOnce(new Error('no worker'));
  await expect(run(pipelineOf(), LONG)).rejects.toThrow('no worker');
  search.mockRestore();
});
