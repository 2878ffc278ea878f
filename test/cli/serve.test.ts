import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { runWardgate } from '../support/command.js';
import { ADDRESS, temporaryFolder, user } from '../support/gateway.js';
import { chatChunk } from '../support/replies.js';
import { openai } from '../support/sdks.js';
import { addressesIn, startUpstream } from '../support/upstream.js';

async function serve(upstream, env = {}) {
  const run = runWardgate(['serve', '--port', '0', '--upstream', upstream], env);
  await expect.poll(() => run.stdout + run.stderr, { timeout: 50_000 }).toContain('"ready"');
  return Object.assign(run, { url: run.stdout.match(/listening on ([^"]+)/)[1] });
}

test('SIGTERM lets a stream finish, and takes no new request', async () => {
  const upstream = await startUpstream();
  onTestFinished(() => upstream.close());
  const gateway = await serve(upstream.url);
  upstream.handle(async ({ body }, res) => {
    res.setHeader('content-type', 'text/event-stream').write(chatChunk({ role: 'assistant', content: 'To ' }));
    gateway.child.kill('SIGTERM');
    await expect.poll(() => gateway.stdout).toContain('stopping');
    const late = await fetch(`${gateway.url}/health`).then(
      () => 'served',
      () => 'refused',
    );
    res.end(chatChunk({ content: `${addressesIn(body)[0]} ${late}` }, 'stop'));
  });
  const stream = openai(gateway.url).chat.completions.stream({ model: 'm', messages: [user(`Write to ${ADDRESS}`)] });
  expect(await stream.finalContent()).toBe(`To ${ADDRESS} refused`);
  expect(await gateway.exit).toBe(0);
  expect(gateway.stderr).toBe('');
});

test('no acknowledged context is lost to kill -9 under load', async () => {
  const env = { CACHE_DIR: temporaryFolder() };
  const post = async ({ url }, path, body) =>
    (await fetch(url + path, { method: 'POST', body: JSON.stringify(body) })).json();
  const before = await serve('echo', env);
  const acknowledged = [];
  const load = async (client) => {
    for (let count = 0; count < 100; count++) {
      const text = `guest${client}.${count}@larkspur.example`;
      if (acknowledged.push({ text, ...(await post(before, '/hask', { text })) }) === 60) before.child.kill('SIGKILL');
    }
  };
  await Promise.allSettled([0, 1, 2, 3, 4, 5].map(load));
  const after = await serve('echo', env);
  const restored = await Promise.all(
    acknowledged.map(({ output, context_id }) => post(after, '/dehask', { text: output, context_id })),
  );
  expect(acknowledged.length).toBeGreaterThanOrEqual(60);
  expect(restored.map(({ output }) => output)).toEqual(acknowledged.map(({ text }) => text));
}, 120_000);

test.each([
  [['--port', 'eighty'], {}, /^--port: server\.port: .*Example: port: 8000\n$/],
  [[], { WARDGATE_VAULT_URL: 'redis://127.0.0.1:9' }, /WARDGATE_SECRET/],
])('a bad setting stops start-up with a message alone, case %#', async (args, env, message) => {
  const run = runWardgate(['serve', '--upstream', 'echo', ...args], env);
  expect(await run.exit).toBe(2);
  expect(run.stderr).toMatch(message);
});

test("Node's warnings are lines of the log", async () => {
  const warn = "process.on('SIGUSR2',()=>process.emitWarning('Old.','DeprecationWarning','DEP0'))";
  const gateway = await serve('echo', { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(warn)}` });
  gateway.child.kill('SIGUSR2');
  await expect.poll(() => gateway.stdout).toContain('DEP0"');
  const lines = gateway.stdout.trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(expect.objectContaining({ level: 'warn', msg: 'Old.' }));
  expect(gateway.stderr).toBe('');
});

test('a port in use is explained', async () => {
  const other = await startUpstream();
  onTestFinished(() => other.close());
  const run = runWardgate(['serve', '--upstream', 'echo', '--port', new URL(other.url).port]);
  expect(await run.exit).toBe(2);
  expect(run.stderr).toContain('the port is in use');
});

test("the model's runtime keeps no record of its use", async () => {
  const HOME = temporaryFolder();
  await serve('echo', { HOME });
  expect(readdirSync(HOME)).toEqual([]);
});
