import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { answerOf, percentile, post } from './client.js';
import { hostileShapes, type Shape } from './hostile-shapes.js';
import { type Server, startWardgate } from './processes.js';
import { passage, seeded } from './prose.js';

const MAX_MEGABYTES = 1000;
const MAX_SLOWDOWN = 3;
const MAX_HEALTH_MS = 1000;
const REQUESTS_AT_ONCE = 4;
const PAUSE_MS = { quiet: 20, health: 50, hostile: 100 };
/** The quiet tenant sends these in turn, each with new text. */
const PROMPT_LENGTHS = [1000, 1000, 1000, 20_000];

interface Round {
  /** The quiet tenant's delays, by the length of the prompt. */
  delays: Map<number, number[]>;
  quietErrors: Set<string>;
  hostileStatuses: Map<number, number>;
  healthMs: number;
  /** The main thread's processor time during one wait for /health, which other programs do not lengthen. */
  stallMs: number;
}

/**
 * One tenant sends each hostile shape for `seconds`, and then all at once, beside a quiet one. `only` picks
 * rounds by a part of their name. Returns the faults.
 */
export async function soakWithHostileTenant(
  upstream: Server,
  prose: string[],
  { seconds, only }: { seconds: number; only: string },
): Promise<string[]> {
  const keys = ['hostile', 'quiet'].map((name) => ({ name, key: randomBytes(24).toString('hex') }));
  const [hostile = {}, quiet = {}] = keys.map(({ key }) => ({ 'x-wardgate-key': key }));
  const shapes = hostileShapes();
  const gateway = await startWardgate(upstream, { access: { keys } });
  const random = seeded(2);
  let serial = 0;

  async function sendQuietly({ delays, quietErrors }: Round): Promise<void> {
    const length = PROMPT_LENGTHS[serial++ % PROMPT_LENGTHS.length] as number;
    const content = `${passage(prose, random, length)}\nReply to guest${serial}@fernhill.example`;
    const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] });
    const { status, text, ms } = await post(gateway.url, body, { headers: quiet });
    delays.get(length)?.push(ms);
    // A false alarm on the prose is no fault of the sharing.
    if (status !== 200 && answerOf(text).error !== 'prompt_blocked') quietErrors.add(`${status}`);
  }

  async function checkHealth(round: Round): Promise<void> {
    const [start, busy] = [performance.now(), gateway.mainThreadMs()];
    await (await fetch(`${gateway.url}/health`)).arrayBuffer();
    round.healthMs = Math.max(round.healthMs, performance.now() - start);
    round.stallMs = Math.max(round.stallMs, gateway.mainThreadMs() - busy);
  }

  async function runRound(senders: Shape[]): Promise<Round> {
    const delays = new Map(PROMPT_LENGTHS.map((length) => [length, []]));
    const round: Round = { delays, quietErrors: new Set(), hostileStatuses: new Map(), healthMs: 0, stallMs: 0 };
    const signal = AbortSignal.timeout(seconds * 1000);
    setMaxListeners(0, signal);
    const repeat = async (pause: number, act: () => Promise<unknown>): Promise<void> => {
      while (!signal.aborted) await act().then(() => sleep(pause));
    };
    const attack = async (shape: Shape): Promise<void> => {
      const status = await shape(gateway.url, hostile, signal);
      round.hostileStatuses.set(status, (round.hostileStatuses.get(status) ?? 0) + 1);
    };
    await Promise.all([
      repeat(PAUSE_MS.quiet, () => sendQuietly(round)),
      repeat(PAUSE_MS.health, () => checkHealth(round)),
      ...senders.map((shape) => repeat(PAUSE_MS.hostile, () => attack(shape))),
    ]);
    return round;
  }

  // The first round only warms the gateway up.
  await runRound([]);
  const attacks: [string, Shape[]][] = [
    ...Object.entries(shapes).map(([name, shape]): [string, Shape[]] => [name, Array(REQUESTS_AT_ONCE).fill(shape)]),
    ['all at once', Object.values(shapes)],
  ];
  const rounds = new Map([['none', []], ...attacks.filter(([name]) => name.includes(only))]);
  const faults: string[] = [];
  const table: Record<string, object> = {};
  let usual: number[] | undefined;
  for (const [name, senders] of rounds) {
    const { delays, quietErrors, hostileStatuses, healthMs, stallMs } = await runRound(senders);
    const medians = [...delays.values()].map((values) => percentile(values, 0.5));
    usual ??= medians;
    const slowdown = Math.max(...medians.map((median, index) => median / (usual?.[index] as number)));
    if (quietErrors.size > 0) faults.push(`${name}: the quiet tenant got ${[...quietErrors].join(', ')}`);
    if (!(slowdown <= MAX_SLOWDOWN))
      faults.push(`${name}: the quiet tenant's delay was ${slowdown.toFixed(1)} times its usual`);
    if (healthMs >= MAX_HEALTH_MS) faults.push(`${name}: /health waited ${healthMs.toFixed(0)} ms`);
    table[name] = {
      'hostile got': [...hostileStatuses].map(([status, count]) => `${count} × ${status || 'left'}`).join(', '),
      'median ms: 1 KB, 20 KB': medians.map((median) => median.toFixed(1)).join(', '),
      '/health ms': Math.round(healthMs),
      'stall ms': Math.round(stallMs),
      'peak MB': Math.round(gateway.megabytes('VmHWM')),
    };
  }
  const peak = gateway.megabytes('VmHWM');
  if (peak > MAX_MEGABYTES) faults.push(`memory reached ${peak.toFixed(0)} MB beside the hostile tenant`);
  console.table(table);
  await gateway.stop();
  return faults;
}
