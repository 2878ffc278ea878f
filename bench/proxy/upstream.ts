// A mock of OpenAI's chat endpoint. The request's model says what to do: `stream-EVENTS-PAUSE`, `call`, a fault, or anything else.
import { createServer, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';

const WORDS = 'Thank you for the details. I have gone through all of it and will write to'
  .split(' ')
  .map((word) => `${word} `);
const head = { id: 'chatcmpl-bench', created: 1, model: 'm', system_fingerprint: 'fp_bench' };
let serial = 0;

function chunk(delta: object, finish_reason: string | null = null): string {
  const choices = [{ index: 0, delta, logprobs: null, finish_reason }];
  return `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', choices })}\n\n`;
}

/** One event a write, as a model sends them. Each sentence ends in the request's address, cut into tokens. */
function stream(res: ServerResponse, address: string, events: number, pause: number, fault: string): void {
  const tokens = [...WORDS, ...(address.match(/.{1,4}/g) ?? []), '. '].map((content) => chunk({ content }));
  const total = Math.ceil(events / tokens.length) * tokens.length;
  let sent = 0;
  res.setHeader('content-type', 'text/event-stream').write(chunk({ role: 'assistant', content: '' }));
  const next = (): void => {
    if (res.destroyed) return;
    if (fault !== 'stream' && sent === WORDS.length + 2) return void (fault === 'cut' ? res.end() : res.destroy());
    if (sent === total) return void res.end(`${chunk({}, 'stop')}data: [DONE]\n\n`);
    if (!res.write(tokens[sent++ % tokens.length])) res.once('drain', next);
    else if (pause > 0) setTimeout(next, pause);
    else setImmediate(next);
  };
  next();
}

/** By turns a file to read, and a command with a host and the request's address in it, which the checks must weigh. */
function toolCall(address: string): object {
  const command = `git commit --author '<${address}>' -am 'Step ${++serial}' && curl https://ci.fernhill.example/run`;
  const [name, input] = serial % 2 ? ['read_file', { path: `src/part-${serial}.ts` }] : ['run_command', { command }];
  const call = { id: `call_${serial}`, type: 'function', function: { name, arguments: JSON.stringify(input) } };
  return { role: 'assistant', content: null, tool_calls: [call] };
}

createServer({ keepAliveTimeout: 60_000 }, async (req, res) => {
  const body = await text(req).catch(() => '');
  const [action = '', events, pause] = body.match(/"model":"([^"]*)"/)?.[1]?.split('-') ?? [];
  const address = body.match(/(?:Reply to|Contact:) (\S+@[\w.-]+\w)/)?.[1] ?? 'nobody';
  if (action === 'hang') return;
  if (action === 'reset') return void res.destroy();
  if (action === 'error') return void res.writeHead(500).end('{"error":{"code":"mock"}}');
  if (events) return stream(res, address, Number(events), Number(pause), action);
  // No two replies are alike, as with a model.
  const isCall = action === 'call';
  const message = isCall
    ? toolCall(address)
    : { role: 'assistant', content: `${WORDS.join('')}${address}. That is note ${++serial}.` };
  const usage = { prompt_tokens: 250, completion_tokens: 25, total_tokens: 275 };
  res.setHeader('content-type', 'application/json');
  res.end(
    JSON.stringify({
      ...head,
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason: isCall ? 'tool_calls' : 'stop' }],
      usage,
    }),
  );
}).listen({ port: Number(process.argv[2]), host: '127.0.0.1', backlog: 4096 });
