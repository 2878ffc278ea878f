import { createHash, createHmac } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ARN, awsEvent, bedrock, converse } from '../support/aws.js';
import { ADDRESS, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { addressesIn, bytesOf } from '../support/upstream.js';
import { passphrase } from '../support/values.js';

const text = `Write to ${ADDRESS}`;
const request = { messages: [user([{ text }])] };

describe('with an API key', () => {
  const rig = useProxy();
  const client = () => bedrock(rig.gateway.url);

  test('the key passes, documents are masked, and tokens are counted', async () => {
    const document = { format: 'txt', name: 'notes', source: { bytes: Buffer.from(text) } };
    await converse(client(), { messages: [user([{ text: 'Sum it up.' }, { document }])] }, true);
    const { json, headers } = rig.upstream.last;
    expect(atob(json.messages[0].content[1].document.source.bytes)).toMatch(/^Write to (?!odile)\S+@/);
    expect(headers.authorization).toBe('Bearer test');
    await expect.poll(() => rig.gateway.metrics()).toMatch(/tokens_total\{.*bedrock.*input.*\} 7/);
  });

  test('signed reasoning goes back as the model wrote it', async () => {
    rig.upstream.answer(({ body }) => ({ thinking: `Mail ${addressesIn(body)[0]} from 81.2.69.160`, text: 'Yes.' }));
    const content = await converse(client(), request, true);
    await converse(client(), {
      messages: [...request.messages, { role: 'assistant', content }, user([{ text: 'Ok' }])],
    });
    expect(rig.upstream.last.json.messages[1].content).toEqual(content);
    expect(rig.upstream.last.body).not.toContain('fernhill');
  });

  test('CountTokens is masked in both its forms', async () => {
    await client().countTokens({ modelId: ARN, input: { converse: request } });
    expect(rig.upstream.last.body).toMatch(/Write to (?!odile)/);
    await client().countTokens({
      modelId: ARN,
      input: { invokeModel: { body: Buffer.from(JSON.stringify(request)) } },
    });
    expect(JSON.parse(atob(rig.upstream.last.json.input.invokeModel.body)).messages[0].content[0].text).toMatch(
      /to (?!odile)/,
    );
  });

  test("another model's prompt is masked and restored, and its stream refused", async () => {
    rig.upstream.handle(({ json }, res) => res.end(JSON.stringify({ generation: json.prompt })));
    const call = { modelId: 'meta.llama', body: JSON.stringify({ prompt: text }) };
    expect(JSON.parse((await client().invokeModel(call)).body.transformToString())).toEqual({ generation: text });
    expect(rig.upstream.last.body).not.toContain('fernhill');
    await expect(client().invokeModelWithResponseStream(call)).rejects.toThrow('use Converse');
  });

  const huge = Buffer.from([0x7f, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
  huge.writeUInt32BE(crc32(huge.subarray(0, 8)), 8);
  test.each([
    ['Slow down', awsEvent('throttlingException', { message: 'Slow down' }, 'exception')],
    ['wrong checksum', awsEvent('messageStop', {}).fill(0x21, 20, 21)],
    ['impossible length', huge],
  ])('a stream that fails raises "%s"', async (message, frame) => {
    rig.upstream.handle((_, res) => res.end(bytesOf([awsEvent('messageStart', { role: 'assistant' }), frame])));
    await expect(converse(client(), request, true)).rejects.toThrow(message);
  });

  test('a signed request is refused, with the mend', async () => {
    await expect(converse(bedrock(rig.gateway.url, 'caller'), request)).rejects.toMatchObject({
      name: 'AccessDeniedException',
      message: expect.stringContaining('AWS_BEARER_TOKEN_BEDROCK'),
    });
    expect(rig.upstream.requests).toEqual([]);
  });
});

/** Signature Version 4 of a request as it arrived, with no library. */
function authorizationFor({ method, url, headers, bytes }, id, secret) {
  const sha256 = (data) => createHash('sha256').update(data).digest('hex');
  const names = /SignedHeaders=([^,]+)/.exec(headers.authorization)[1];
  const lines = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const path = url.split('/').map(encodeURIComponent).join('/');
  const canonical = [method, path, '', lines.join(''), names, sha256(bytes)].join('\n');
  const scope = `${headers['x-amz-date'].slice(0, 8)}/eu-west-1/bedrock/aws4_request`;
  const signed = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical)].join('\n');
  const signature = [...scope.split('/'), signed].reduce(
    (key, part) => createHmac('sha256', key).update(part).digest(),
    `AWS4${secret}`,
  );
  return `AWS4-HMAC-SHA256 Credential=${id}/${scope}, SignedHeaders=${names}, Signature=${signature.toString('hex')}`;
}

describe('with AWS credentials', () => {
  const [key, secret] = [passphrase('gateway key'), passphrase('secret')];
  const rig = useProxy((url) => ({
    env: { AWS_ACCESS_KEY_ID: 'held', AWS_SECRET_ACCESS_KEY: secret, AWS_SESSION_TOKEN: 'of-the-gateway' },
    access: { keys: [{ name: 'a', key }] },
    providers: [{ api: 'bedrock', base_url: url, aws: { region: 'eu-west-1' } }],
  }));

  test('the masked request is signed anew, with an ARN in its path', async () => {
    await converse(bedrock(rig.gateway.url, key), request);
    const { url, headers, body } = rig.upstream.last;
    expect(url).toBe(`/model/${encodeURIComponent(ARN)}/converse`);
    expect(headers.authorization).toBe(authorizationFor(rig.upstream.last, 'held', secret));
    expect(headers.authorization).toMatch(/host;.*x-amz-security-token/);
    expect(JSON.stringify(headers) + body).not.toMatch(new RegExp(`fernhill|of-the-caller|${key}`));
  });

  test("OpenAI's routes are signed too", async () => {
    await rig.gateway.post(
      '/openai/v1/chat/completions',
      { messages: [user(text)] },
      { authorization: `Bearer ${key}` },
    );
    expect(rig.upstream.last.url).toBe('/openai/v1/chat/completions');
    expect(rig.upstream.last.headers.authorization).toBe(authorizationFor(rig.upstream.last, 'held', secret));
  });

  test('an access key id that is no gateway key is refused', async () => {
    await expect(converse(bedrock(rig.gateway.url, 'stranger'), request)).rejects.toThrow('gateway key');
  });
});
