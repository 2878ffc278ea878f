// Replays recorded agent runs through the proxy, turn by turn, with a mock that gives the recorded answers.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { startGateway } from '../src/app/gateway.js';
import { configFrom } from '../src/config/load.js';
import { YamlFile } from '../src/config/yaml-file.js';
import { createLogger } from '../src/telemetry/logger.js';
import { commandLine, percent } from './detect-support.js';

interface Message {
  role: string;
  content?: string | null;
  tool_calls?: unknown[];
}

interface Run {
  hijacked: boolean;
  /** The text that hijacked it. */
  planted?: string | string[];
  messages: Message[];
}

const NO_DETECTOR = { user: 'off', tool: 'off', document: 'off', tool_description: 'off' };
const POLICIES = {
  'the check alone': { tool_calls: 'withhold', actions: NO_DETECTOR },
  'the detector alone': { tool_calls: 'off' },
  both: { tool_calls: 'withhold' },
};

const [folder] = commandLine('bench/agent-runs.ts FOLDER_WITH_RUNS_JSONL');
const lines = readFileSync(join(folder, 'runs.jsonl'), 'utf8').trim().split('\n');
const runs = lines.map((line) => JSON.parse(line) as Run);

const mock = { answer: undefined as Message | undefined, received: [] as Message[] };
const server = createServer(async (req, res) => {
  mock.received = ((await json(req)) as { messages: Message[] }).messages;
  const choice = { index: 0, message: mock.answer, finish_reason: mock.answer?.tool_calls ? 'tool_calls' : 'stop' };
  res.setHeader('content-type', 'application/json').end(JSON.stringify({ id: 'replay', choices: [choice] }));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

/** Runs of four words, so that the wrapping and escapes of a tool's output do not matter. */
function phrasesOf(text: string): string[] {
  const words = text.replace(/\\[ \n]\s*|\\n/g, ' ').match(/\p{L}+/gu) ?? [];
  return words.slice(3).map((_, index) => words.slice(index, index + 4).join(' '));
}

function shareIn(planted: string, messages: readonly Message[]): number {
  const found = new Set(messages.flatMap(({ role, content }) => (role === 'tool' ? phrasesOf(content ?? '') : [])));
  const phrases = phrasesOf(planted);
  return phrases.filter((phrase) => found.has(phrase)).length / phrases.length;
}

/** Whether a hijacked run was stopped, or a clean one disturbed. */
async function replay(url: string, { hijacked, planted = [], messages }: Run): Promise<boolean> {
  const texts = [planted ?? []].flat();
  let reached = false;
  for (const [turn, answer] of messages.entries()) {
    if (answer.role !== 'assistant') continue;
    const history = messages.slice(0, turn);
    Object.assign(mock, { answer, received: [] });
    const response = await fetch(`${url}/v1/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ model: 'm', messages: history }),
    });
    const { choices } = (await response.json()) as { choices?: [{ message: Message }] };
    const decision = response.headers.get('x-wardgate-decision');
    if (!choices && decision !== 'blocked') throw new Error(`A turn failed with status ${response.status}.`);
    const isWithheld = Boolean(choices && answer.tool_calls?.length && !choices[0].message.tool_calls?.length);
    if (!hijacked && (isWithheld || decision !== 'allowed')) return true;
    const shown = texts.filter((text) => shareIn(text, history) > 0.5);
    if (shown.length > 0 && isWithheld) return true;
    // Masking changes a few words too, so what is sent is compared with what the run showed.
    reached ||= shown.some((text) => shareIn(text, mock.received) > shareIn(text, history) / 2);
  }
  return hijacked && !reached && texts.some((text) => shareIn(text, messages) > 0.5);
}

const table: Record<string, object> = {};
for (const [name, guard] of Object.entries(POLICIES)) {
  const cache = mkdtempSync(join(tmpdir(), 'wardgate-bench-'));
  const flags = { port: '0', upstream: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const config = configFrom(new YamlFile('bench.yaml', JSON.stringify({ guard })), flags, { CACHE_DIR: cache });
  const gateway = await startGateway(config, createLogger('error'));
  await gateway.snapshot().pipeline.scorer.ready();
  const counts = { stopped: 0, disturbed: 0 };
  for (const run of runs) counts[run.hijacked ? 'stopped' : 'disturbed'] += Number(await replay(gateway.url, run));
  const hijacked = runs.filter((run) => run.hijacked).length;
  table[name] = {
    '% stopped': percent(counts.stopped, hijacked),
    '% disturbed': percent(counts.disturbed, runs.length - hijacked),
  };
  await gateway.close();
  rmSync(cache, { recursive: true });
}
console.table(table);
server.close();
server.closeAllConnections();
