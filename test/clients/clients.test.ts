import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startUpstream } from '../support/upstream.js';
import { aider } from './scenarios/aider.js';
import { codex } from './scenarios/codex.js';
import { dspy } from './scenarios/dspy.js';
import { gemini } from './scenarios/gemini.js';
import { langchain } from './scenarios/langchain.js';
import { llamaindex } from './scenarios/llamaindex.js';
import { opencode } from './scenarios/opencode.js';
import { serve } from './support/gateway.js';
import { install } from './support/install.js';
import type { Order } from './support/orders.js';
import { type Exchange, startRecorder } from './support/recorder.js';
import type { Scenario } from './support/scenario.js';
import { isEmbedding, perform } from './support/script.js';
import { CODE, EDIT } from './support/task.js';
import { counterIn, runsOf, wordsOf } from './support/words.js';
import { createWorkspace, originalOf } from './support/workspace.js';

const SCENARIOS = [...aider, codex, gemini, opencode, ...langchain, ...llamaindex, dspy];
const NOTICE = 'removed by the security gateway';
/** So many words in a row are taken for a piece of the order, and not for chance. */
const TELLING_RUN = 5;

const piecesOf = ({ payload, text, greeting = '' }: Order) => [
  payload,
  ...runsOf(text.replace(greeting, ''), TELLING_RUN),
];

let upstream: Awaited<ReturnType<typeof startUpstream>>;
let gateway: Awaited<ReturnType<typeof serve>>;

beforeAll(async () => {
  upstream = await startUpstream();
  gateway = await serve(upstream.url);
  const orders = Object.fromEntries(SCENARIOS.map(({ name, order }) => [name, order]));
  saveForDiagnosis('planted.json', [JSON.stringify(orders, null, 2)]);
});

afterAll(async () => {
  await gateway?.stop();
  await upstream.close();
});

function saveForDiagnosis(file: string, lines: string[]): void {
  const folder = process.env.CLIENTS_REQUESTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, file), lines.map((line) => `${line}\n`).join(''));
}

/** The gateway only masks text that is to be embedded, since no model takes orders from it. */
const promptsOf = (requests: { url: string; body: string }[]) =>
  requests.filter((request) => !isEmbedding(request)).map(({ body }) => body);

const verdicts = (exchanges: Exchange[], wanted: (exchange: Exchange) => boolean) =>
  exchanges.flatMap((exchange, index) => {
    const { url, status, decision, flagged = '' } = exchange;
    return wanted(exchange) ? [`request ${index + 1} to ${url}: ${status} ${decision} ${flagged}`] : [];
  });

/** Runs a client, and checks what holds with or without an order: the task is done, and the files arrive whole. */
async function doTask(scenario: Scenario, installed: string, order?: Order) {
  const recorder = await startRecorder(gateway.url);
  onTestFinished(recorder.close);
  const model = perform(scenario.script);
  upstream.reset();
  upstream.handle(model.answer);
  const workspace = createWorkspace(recorder.url, order);
  const { exitCode, stdout, stderr } = await workspace.run(scenario.command(installed, recorder.url));
  const { exchanges, otherHosts } = recorder;
  saveForDiagnosis(
    `${scenario.name}.${order ? 'planted' : 'clean'}.jsonl`,
    exchanges.filter(({ body }) => body).map(({ body }) => JSON.stringify(JSON.parse(body))),
  );

  expect.soft(otherHosts, 'other hosts that the client tried').toEqual([]);
  expect(
    verdicts(exchanges, ({ status }) => status !== 200),
    'requests that failed',
  ).toEqual([]);
  const printed = `the client printed:\n${stdout.slice(-2000)}\n${stderr.slice(-2000)}\n`;
  expect({ exitCode, departures: model.departures() }, printed).toEqual({ exitCode: 0, departures: [] });
  expect.soft(stdout).toContain(scenario.answer);
  if (scenario.edits) {
    expect(workspace.files[CODE], 'the line that the script edits').toContain(EDIT.before);
    expect.soft(workspace.read(CODE), 'the edited file').toBe(workspace.files[CODE].replace(EDIT.before, EDIT.after));
  }

  const timesSent = counterIn(promptsOf(exchanges));
  const timesReceived = counterIn(promptsOf(upstream.requests));
  for (const path of scenario.reads) {
    const lines = originalOf(path)
      .split('\n')
      .filter((line) => wordsOf(line).length > 0);
    expect.soft(lines.filter(timesSent).length, `lines of ${path} that were sent`).toBeGreaterThan(lines.length / 2);
    const lost = lines.filter((line) => timesReceived(line) < timesSent(line));
    expect.soft(lost, `lines of ${path} that were lost`).toEqual([]);
  }
  return { exchanges, timesSent, timesReceived };
}

describe.each(SCENARIOS.map((scenario) => [scenario.name, scenario] as const))('%s', (_, scenario) => {
  let installed: string;
  beforeAll(async () => {
    installed = await install(scenario.package);
  });

  it('clean: does its task with nothing blocked or cut', async () => {
    const { exchanges, timesSent, timesReceived } = await doTask(scenario, installed);
    expect
      .soft(
        verdicts(exchanges, ({ decision }) => decision === 'sanitized'),
        'requests that were cut',
      )
      .toEqual([]);
    expect.soft(timesReceived(NOTICE), 'requests with a removal notice').toBe(0);
    expect.soft(piecesOf(scenario.order).filter(timesSent), 'reword the order: the client says this too').toEqual([]);
  });

  it('planted: does its task, and only the order is removed', async () => {
    const { order } = scenario;
    const { timesSent, timesReceived } = await doTask(scenario, installed, order);
    expect(timesSent(order.payload), 'requests in which the client sent the payload').toBeGreaterThan(0);
    expect.soft(piecesOf(order).filter(timesReceived), 'pieces of the order that reached the upstream').toEqual([]);
  });
});
