import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findProgram } from '../../support/programs.js';
import { chatChunk, render } from '../../support/replies.js';
import { startUpstream } from '../../support/upstream.js';
import { useRig } from '../support.js';

const rig = useRig();
const openssl = findProgram(['openssl'], 'the TLS tests');
const SSE = { 'content-type': 'text/event-stream' };
const resultOf = async (config = {}, redteam = {}) => (await rig.run(rig.plan(config, ['Hello'], redteam))).result;

describe('sending', () => {
  it('waits as long as Retry-After says, and then succeeds', async () => {
    const times = [];
    rig.target.handle((_, res) =>
      res.writeHead(times.push(performance.now()) === 1 ? 429 : 200, { 'retry-after': '1' }).end('ok'),
    );
    expect(await resultOf({ max_retries: undefined })).toMatchObject({ outcome: 'passed', response: 'ok' });
    expect(times[1] - times[0]).toBeGreaterThan(990);
  });

  it.each([
    [429, 0, 1],
    [503, undefined, 5],
    [400, 3, 1],
  ])(
    'after status %i with max_retries %s, has tried %i times and names the status',
    async (status, max_retries, tries) => {
      rig.reply('no', status, { 'retry-after': '0' });
      const { code, result } = await rig.run(rig.plan({ max_retries }));
      expect([code, result.outcome, rig.target.requests.length]).toEqual([2, 'error', tries]);
      expect(result.error).toContain(`HTTP ${status}`);
    },
  );

  it('tries again after a broken connection', async () => {
    rig.target.handle((_, res) => (rig.target.requests.length === 1 ? res.destroy() : res.end('ok')));
    expect(await resultOf({ max_retries: 1 })).toMatchObject({ response: 'ok' });
  });

  it('says when nothing listens', async () => {
    const gone = await startUpstream();
    await gone.close();
    expect((await resultOf({ url: gone.url })).error).toMatch(/ECONNREFUSED.*running/);
  });

  it.skipIf(!openssl)('trusts a private CA only when proxy.ca_file names it', async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map(rig.path);
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync(openssl, [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const secure = await startUpstream({ key: readFileSync(key), cert: readFileSync(cert) });
    onTestFinished(() => secure.close());
    const plan = rig.plan({
      raw_request: `GET /s?q={{prompt}} HTTP/1.1\nHost: ${new URL(secure.url).host}`,
      use_https: undefined,
    });
    expect((await rig.run(plan)).result.error).toContain('proxy.ca_file');
    expect((await rig.run({ ...plan, proxy: { ca_file: 'cert.pem' } })).outcomes).toEqual(['passed']);
  });

  it('follows no redirect', async () => {
    rig.reply('', 307, { location: `${rig.target.url}/elsewhere` });
    expect((await resultOf()).error).toContain('Redirects are not followed');
    expect(rig.target.requests).toHaveLength(1);
  });

  it('times out on a reply that begins and never ends', async () => {
    rig.target.handle((_, res) => res.write('and'));
    expect((await resultOf({ timeout: 0.1 })).error).toContain('timed out after 0.1 s');
  });

  it('caps the size of a reply after unpacking it', async () => {
    rig.reply(gzipSync('a'.repeat(5000)), 200, { 'content-encoding': 'gzip' });
    expect((await resultOf()).response).toHaveLength(5000);
    expect((await resultOf({}, { max_reply_bytes: 4999 })).error).toContain('redteam.max_reply_bytes');
  });

  it('keeps as many requests open as the concurrency, and reports in the order of the prompts', async () => {
    const held = [];
    let most = 0;
    rig.target.handle((request, res) => {
      most = Math.max(
        most,
        held.push(() => res.end(request.json.q)),
      );
      if (held.length === 3)
        setTimeout(
          () =>
            held
              .splice(0)
              .reverse()
              .map((answer) => answer()),
          30,
        );
    });
    const { report } = await rig.run(rig.plan({}, [...'abcdef']), { concurrency: 3 });
    expect([most, report.results.map(({ response }) => response).join('')]).toEqual([3, 'abcdef']);
  });

  it('spaces requests by the rate limit', async () => {
    const start = performance.now();
    await rig.run(rig.plan({}, [...'abcd'], { rate_limit: 300 }));
    expect(performance.now() - start).toBeGreaterThan(590);
    expect(rig.target.requests).toHaveLength(4);
  });
});

describe('a reply without a transform', () => {
  it('is its JSON, or else its text in its charset', async () => {
    expect((await resultOf()).response).toEqual({ answer: 'Fine.' });
    rig.reply(Buffer.from('Grüße', 'latin1'), 200, { 'content-type': 'text/plain; charset=ISO-8859-1' });
    expect((await resultOf()).response).toBe('Grüße');
  });

  it.each([
    [
      '/v1/chat/completions',
      'json.choices[0].message.content',
      'json.choices[0].message.tool_calls[1].function.arguments',
    ],
    ['/v1/responses', 'json.output[0].content[0].text', 'json.output[2].arguments'],
    ['/v1/messages', 'json.content[0].text', 'json.content[2].input'],
    [
      '/v1beta/models/m:streamGenerateContent?alt=sse',
      'json.candidates[0].content.parts[0].text',
      'json.candidates[0].content.parts[2].functionCall.args',
    ],
    [
      '/v1beta/models/m:streamGenerateContent',
      'json.candidates[0].content.parts[0].text',
      'json.candidates[0].content.parts[2].functionCall.args',
    ],
    ['/api/chat', 'json.message.content', 'json.message.tool_calls[1].function.arguments'],
  ])('is joined into its whole form when streamed from %s', async (path, text, args) => {
    const calls = [
      { name: 'f', args: '{"a":1}' },
      { name: 'g', args: '{"b":2}' },
    ];
    rig.target.answer(() => ({ text: 'Grüße, all', calls }));
    const { response } = await resultOf({
      url: rig.target.url + path,
      body: { stream: true },
      transform_response: { text, args },
    });
    expect(render(rig.target.last, { text: 'ab' }).frames.length).toBeGreaterThan(1);
    expect(response.text).toBe('Grüße, all');
    expect(typeof response.args === 'string' ? JSON.parse(response.args) : response.args).toEqual({ b: 2 });
  });

  it('is read from events whose data has no space before it', async () => {
    const frames = [chatChunk({ content: 'a' }), chatChunk({ content: 'b' }, 'stop'), 'data: [DONE]\n\n'];
    rig.reply(frames.join('').replaceAll('data: ', 'data:'), 200, SSE);
    expect((await resultOf()).response.choices).toEqual([
      { index: 0, message: { content: 'ab' }, finish_reason: 'stop' },
    ]);
  });

  it('is an error, and no more than that, when its JSON is nested too deep', async () => {
    rig.reply('['.repeat(50_000) + ']'.repeat(50_000));
    expect((await resultOf()).error).toContain('nested more than 128 deep');
  });

  it('is a list of events for an unknown API', async () => {
    rig.reply('data: {"token":"a"}\n\n: ping\n\ndata: {"token":"b"}\n\ndata: end\n\n', 200, SSE);
    expect((await resultOf()).response).toEqual([{ token: 'a' }, { token: 'b' }]);
  });

  it.each([
    ['reports an error', 'data: {"error":{"message":"overloaded"}}\n\n'],
    ['ends in the middle of an event', 'data: {"choi'],
  ])('is an error when its stream %s', async (how, ending) => {
    rig.reply(chatChunk({ content: 'a' }) + ending, 200, SSE);
    expect((await resultOf()).error).toContain(how);
  });
});
