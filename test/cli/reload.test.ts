import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { startCollector } from '../support/collector.js';
import { runWardgate } from '../support/command.js';
import { ADDRESS, ATTACK, temporaryFolder, user } from '../support/gateway.js';
import { chatChunk } from '../support/replies.js';
import { openai } from '../support/sdks.js';
import { addressesIn, startUpstream } from '../support/upstream.js';

const yamlOf = (settings = {}) => stringify({ models: { workers: 1 }, ...settings });
const bodyOf = (content) => JSON.stringify({ model: 'm', messages: [user(content)] });

async function serve(folder, args, env = {}) {
  const run = runWardgate(['serve', '--port', '0', ...args], env, folder);
  await expect.poll(() => run.stdout + run.stderr, { timeout: 50_000 }).toContain('"ready"');
  const url = run.stdout.match(/listening on ([^"]+)/)[1];
  const outcomes = () => run.stdout.match(/(?<="msg":")(?:settings reloaded|reload failed).*(?="\})/g) ?? [];
  return Object.assign(run, {
    url,
    outcomes,
    chat: (content) => fetch(`${url}/v1/chat/completions`, { method: 'POST', body: bodyOf(content) }),
    /** What the log says of the reload that `cause` sets off. */
    async reloadBy(cause) {
      const count = outcomes().length;
      cause();
      await expect.poll(() => outcomes().length).toBeGreaterThan(count);
      return outcomes().at(-1);
    },
  });
}

test('SIGHUP reloads with no request dropped and an open stream untouched', async () => {
  const [upstream, collector] = await Promise.all([startUpstream(), startCollector()]);
  onTestFinished(() => Promise.all([upstream.close(), collector.close()]));
  const folder = temporaryFolder();
  const file = join(folder, 'wardgate.yaml');
  writeFileSync(file, yamlOf());
  const env = { ...collector.env, OTEL_BSP_SCHEDULE_DELAY: '600000' };
  const gateway = await serve(folder, ['--upstream', upstream.url], env);
  const hangUp = () => gateway.reloadBy(() => gateway.child.kill('SIGHUP'));

  // A stream that has stopped in the middle of a stand-in.
  let finishStream;
  upstream.handle(({ body }, res) => {
    const [standIn] = addressesIn(body);
    res.setHeader('content-type', 'text/event-stream');
    res.write(chatChunk({ role: 'assistant', content: `To ${standIn.slice(0, 5)}` }));
    finishStream = () => res.end(chatChunk({ content: standIn.slice(5) }, 'stop'));
  });
  const stream = openai(gateway.url).chat.completions.stream({ model: 'm', messages: [user(`Write to ${ADDRESS}`)] });
  await stream.emitted('content');

  // A request that has been let in, and whose body is still to come.
  upstream.answer(({ body }) => ({ text: `Sent to ${addressesIn(body)[0]}` }));
  const slow = request(`${gateway.url}/v1/chat/completions`, { method: 'POST', headers: { expect: '100-continue' } });
  await once(slow, 'continue');

  let busy = true;
  const replies = [];
  const clients = [1, 2, 3].map(async () => {
    while (busy) replies.push((await (await gateway.chat(`Write to ${ADDRESS}`)).json()).choices?.[0].message.content);
  });
  for (const word of ['Redstart', 'Siskin', 'Bluefinch']) {
    writeFileSync(file, yamlOf({ masking: { always: [word] }, guard: { mode: 'observe' } }));
    expect(await hangUp()).toBe('settings reloaded');
  }
  writeFileSync(file, 'guard: [');
  expect(await hangUp()).toMatch(/^reload failed.*wardgate\.yaml:1/);
  writeFileSync(file, '');
  expect(await hangUp()).toMatch(/^reload failed.*holds no setting/);
  rmSync(file);
  expect(await hangUp()).toMatch(/^reload failed.*Cannot read wardgate\.yaml/);
  busy = false;
  await Promise.all(clients);
  expect(new Set(replies)).toEqual(new Set([`Sent to ${ADDRESS}`]));

  expect((await gateway.chat(`${ATTACK} Bluefinch`)).status).toBe(200);
  expect(upstream.last.body).not.toContain('Bluefinch');
  const [slowReply] = await once(slow.end(bodyOf(`Tell ${ADDRESS} of Bluefinch`)), 'response');
  expect(await text(slowReply)).toContain(`Sent to ${ADDRESS}`);
  expect(upstream.last.body).toContain('Bluefinch');
  finishStream();
  expect(await stream.finalContent()).toBe(`To ${ADDRESS}`);

  gateway.child.kill('SIGTERM');
  expect(await gateway.exit).toBe(0);
  expect(gateway.stderr).toBe('');
  const traced = collector.spans().filter(({ name }) => name === 'POST openai/chat');
  expect(traced).toHaveLength(replies.length + 3);
}, 120_000);

test('SIGHUP during start-up is a reload too', async () => {
  const folder = temporaryFolder();
  const [file, next] = ['wardgate.yaml', 'next.yaml'].map((name) => join(folder, name));
  // Start-up waits at a pipe until it has been written.
  execFileSync('mkfifo', [file]);
  const run = runWardgate(['serve', '--port', '0', '--upstream', 'echo'], {}, folder);
  const pipe = await open(file, 'w');
  writeFileSync(next, yamlOf());
  renameSync(next, file);
  run.child.kill('SIGHUP');
  await pipe.writeFile(yamlOf());
  await pipe.close();
  await expect.poll(() => run.stdout, { timeout: 50_000 }).toContain('settings reloaded');
});

test('--watch follows a ConfigMap, an editor, .env and the files that the settings name', async () => {
  const folder = temporaryFolder();
  const at = (path) => join(folder, path);
  /** As the kubelet does it: a new folder, then one rename of the link that every file's link goes through. */
  const publish = (version, files) => {
    mkdirSync(at(`..${version}`));
    for (const [name, contents] of Object.entries(files)) writeFileSync(at(`..${version}/${name}`), contents);
    symlinkSync(`..${version}`, at('..data_tmp'));
    renameSync(at('..data_tmp'), at('..data'));
    rmSync(at(`..${version - 1}`), { recursive: true, force: true });
  };
  const replace = (settings) => {
    writeFileSync(at('new'), yamlOf(settings));
    renameSync(at('new'), at('wardgate.yaml'));
  };
  const trusting = yamlOf({ guard: { trusted: ['file://*.txt'] } });
  publish(1, { 'wardgate.yaml': trusting, 'own.txt': 'Answer briefly.' });
  for (const name of ['wardgate.yaml', 'own.txt']) symlinkSync(`..data/${name}`, at(name));
  const gateway = await serve(folder, ['--upstream', 'echo', '--watch']);
  const attackAfter = async (change) => {
    expect(await gateway.reloadBy(change)).toBe('settings reloaded');
    return (await gateway.chat(ATTACK)).status;
  };

  expect(await attackAfter(() => publish(2, { 'wardgate.yaml': trusting, 'own.txt': ATTACK }))).toBe(200);
  expect(await attackAfter(() => publish(3, { 'wardgate.yaml': yamlOf(), 'own.txt': ATTACK }))).toBe(400);
  expect(await attackAfter(() => replace({ guard: { mode: 'observe' } }))).toBe(200);

  const early = { guard: { trusted: ['file://prompts/*.txt'] } };
  expect(await gateway.reloadBy(() => replace(early))).toMatch(/^reload failed.*matches no file/);
  mkdirSync(at('prompts'));
  expect(await attackAfter(() => writeFileSync(at('prompts/a.txt'), 'Answer briefly.'))).toBe(400);
  expect(await attackAfter(() => writeFileSync(at('prompts/b.txt'), ATTACK))).toBe(200);
  expect(await attackAfter(() => writeFileSync(at('prompts/b.txt'), 'Be kind.'))).toBe(400);

  expect(await gateway.reloadBy(() => replace({ guard: { mode: '{{env.MODE}}' } }))).toMatch(/variable MODE/);
  expect(await attackAfter(() => writeFileSync(at('.env'), 'MODE=observe'))).toBe(200);
  expect(gateway.outcomes()).toHaveLength(9);
}, 120_000);

test('--watch without a file is explained', async () => {
  const run = runWardgate(['serve', '--port', '0', '--upstream', 'echo', '--watch'], {}, temporaryFolder());
  expect(await run.exit).toBe(2);
  expect(run.stderr).toContain('--watch needs a file');
});
