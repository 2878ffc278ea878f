// Sends a batch up through a built gateway and fetches its results: npx tsx bench/batch.ts [LINES]
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { type Server, startWardgate } from './proxy/processes.js';

const LINES = Number(process.argv[2] ?? 50_000);
const ENDPOINT = '/v1/chat/completions';
const SYSTEM = 'You sort support tickets for a garden centre. Answer with the topic and whom to write to.';
const addressOf = (id: string): string => `customer.${id}@fernhill.example`;
const linesOf = (input: Readable): AsyncIterable<string> => createInterface({ input, crlfDelay: Infinity });

/** The mock provider answers each request with its own last message, in reverse order. */
const results: string[] = [];
const provider = createServer(async (req, res) => {
  if (req.url?.endsWith('/content')) return void Readable.from(results.toReversed()).pipe(res);
  for await (const line of linesOf(req)) {
    if (!line.startsWith('{"custom_id"')) continue;
    assert(!line.includes('customer.'), 'An address reached the provider.');
    const { custom_id, body } = JSON.parse(line);
    const choices = [{ message: { role: 'assistant', content: body.messages.at(-1).content } }];
    results.push(`${JSON.stringify({ custom_id, response: { status_code: 200, body: { choices } } })}\n`);
  }
  const batch = { id: 'batch_1', input_file_id: 'file-in', output_file_id: 'file-out' };
  res.end(JSON.stringify(req.url === '/v1/files' ? { id: 'file-in' } : batch));
});
await once(provider.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
const gateway = await startWardgate({ url } as Server);

/** Each line has a text and an address of its own, so no cache helps. */
function* form(): Generator<string> {
  yield '--b\r\nContent-Disposition: form-data; name="purpose"\r\n\r\nbatch\r\n';
  yield '--b\r\nContent-Disposition: form-data; name="file"; filename="input.jsonl"\r\n\r\n';
  for (let index = 0; index < LINES; index++) {
    const custom_id = `n${index}`;
    const content = `My order of ${index} tulip bulbs came late, and some were soft. My address is ${addressOf(custom_id)}.`;
    const messages = [
      { role: 'system', content: SYSTEM },
      { role: 'user', content },
    ];
    yield `${JSON.stringify({ custom_id, method: 'POST', url: ENDPOINT, body: { model: 'm', messages } })}\n`;
  }
  yield '\r\n--b--\r\n';
}

async function call(path: string, body?: Iterable<string>, type = 'application/json'): Promise<IncomingMessage> {
  const sent = request(gateway.url + path, { method: body ? 'POST' : 'GET', headers: { 'content-type': type } });
  Readable.from(body ?? []).pipe(sent);
  const [reply] = (await once(sent, 'response')) as [IncomingMessage];
  if (reply.statusCode !== 200) throw new Error(JSON.stringify(await json(reply)));
  return reply;
}

async function measure(name: string, work: () => Promise<unknown>): Promise<void> {
  const start = performance.now();
  await work();
  const seconds = (performance.now() - start) / 1000;
  const memory = `peak ${gateway.megabytes('VmHWM').toFixed(0)} MB, vault ${gateway.vaultMegabytes().toFixed(0)} MB`;
  console.log(`${name}: ${seconds.toFixed(1)} s, ${(LINES / seconds).toFixed(0)} lines a second; ${memory}`);
}

console.log(`${LINES} lines; ${gateway.megabytes().toFixed(0)} MB at rest`);
await measure('up', async () => json(await call('/v1/files', form(), 'multipart/form-data; boundary=b')));
await json(await call('/v1/batches', [JSON.stringify({ input_file_id: 'file-in', endpoint: ENDPOINT })]));
await measure('down', async () => {
  let restored = 0;
  for await (const line of linesOf(await call('/v1/files/file-out/content'))) {
    if (line.includes(addressOf(JSON.parse(line).custom_id))) restored++;
  }
  assert.equal(restored, LINES);
});
await gateway.stop();
provider.close();
