// Compares Wardgate with a direct call, a bare proxy and Portkey, on loopback and in alternating rounds.
// npm run bench -- [--prose FOLDER] [--seconds N] [--rounds N] [--only WORKLOAD] [--plain-closing] [--reply-checks]
// --plain-closing ends prompts in "Contact: ADDRESS", since the screen often doubts the order "Reply to ADDRESS".
// --reply-checks compares Wardgate with itself, with the checks on tool calls and links turned off.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { answerOf, type Exchange, percentile, post } from './client.js';
import { PORTKEY_VERSION, portkeyHeaders, startPortkey } from './portkey.js';
import { beside, type Server, startServer, startUpstream, startWardgate } from './processes.js';
import { readProse, seeded } from './prose.js';
import { WORKLOADS, type Workload } from './workloads.js';

const { values: flags } = parseArgs({
  options: {
    prose: { type: 'string', default: beside('../../node_modules') },
    seconds: { type: 'string', default: '2' },
    rounds: { type: 'string', default: '3' },
    only: { type: 'string', default: '' },
    'plain-closing': { type: 'boolean', default: false },
    'reply-checks': { type: 'boolean', default: false },
  },
});

interface Target {
  name: string;
  server: Server;
  headers?: Record<string, string>;
}

class Tally {
  readonly ms: number[] = [];
  readonly firstByteMs: number[] = [];
  seconds = 0;
  cpuSeconds = 0;
  mainThreadMs = 0;
  events = 0;
  blocked = 0;
  failed = 0;

  add({ status, text, ms, firstByteMs }: Exchange): void {
    if (status === 400 && answerOf(text).error === 'prompt_blocked') this.blocked++;
    else if (status !== 200) this.failed++;
    this.ms.push(ms);
    this.firstByteMs.push(firstByteMs);
    this.events += text.split('\n\n').length - 1;
  }

  /** Blocked requests cost time and do not count, so false alarms cannot flatter the figure. */
  get rate(): number {
    return (this.ms.length - this.blocked - this.failed) / this.seconds;
  }
}

const prose = readProse(flags.prose);

async function round({ server, headers }: Target, workload: Workload, seed: number, tally: Tally): Promise<void> {
  const send = async (body: object): Promise<Exchange> => {
    const exchange = await post(server.url, JSON.stringify(body), { headers });
    tally.add(exchange);
    return exchange;
  };
  const task = { send, prose, random: seeded(seed), closing: flags['plain-closing'] ? 'Contact:' : 'Reply to' };
  const [start, cpu, mainThread] = [performance.now(), server.cpuSeconds(), server.mainThreadMs()];
  const loop = async (): Promise<void> => {
    while (performance.now() - start < Number(flags.seconds) * 1000) await workload.run(task);
  };
  await Promise.all(Array.from({ length: workload.connections }, loop));
  tally.seconds += (performance.now() - start) / 1000;
  tally.cpuSeconds += server.cpuSeconds() - cpu;
  tally.mainThreadMs += server.mainThreadMs() - mainThread;
}

const upstream = await startUpstream();
const wardgate = await startWardgate(upstream);
const readyMegabytes = wardgate.megabytes('VmHWM');
const targets: Target[] = [...(await yardsticks()), { name: 'Wardgate', server: wardgate }];

async function yardsticks(): Promise<Target[]> {
  if (flags['reply-checks']) {
    const guard = { tool_calls: 'off', trusted_destinations: ['*'] };
    return [{ name: 'no reply checks', server: await startWardgate(upstream, { guard }) }];
  }
  return [
    { name: 'direct', server: upstream },
    {
      name: 'bare proxy',
      server: await startServer((port) => [beside('bare.mjs'), `${port}`, upstream.url], '/ready'),
    },
    { name: 'Portkey', server: await startPortkey(), headers: portkeyHeaders(upstream) },
  ];
}

/** The checks run on the main thread, whose time varies far less than the workers'. */
function costOfChecks([without, checked]: [Tally, Tally]): string {
  const added = checked.mainThreadMs / checked.ms.length - without.mainThreadMs / without.ms.length;
  const share = added / ((checked.cpuSeconds * 1000) / checked.ms.length);
  return `the checks take ${added.toFixed(2)} ms a reply, ${(100 * share).toFixed(1)}% of the processor time`;
}

console.log(
  `${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}, Portkey ${PORTKEY_VERSION}, ${prose.length} paragraphs`,
);
console.log(`Wardgate was ready in ${wardgate.readySeconds.toFixed(2)} s, in ${readyMegabytes.toFixed(0)} MB.\n`);
console.log('| Workload | Target | Requests/s | p50 ms | p99 ms | First byte ms | CPU ms | MB | Blocked | Failed |');
console.log(`|${'---|'.repeat(10)}`);
const ratios: string[] = [];
let seed = 0;
for (const workload of WORKLOADS.filter(({ name }) => name.includes(flags.only))) {
  const tallies = targets.map(() => new Tally());
  // Round 0 warms up, and is not counted.
  for (let number = 0; number <= Number(flags.rounds); number++) {
    seed++;
    for (const [index, target] of targets.entries())
      await round(target, workload, seed, (number > 0 && tallies[index]) || new Tally());
  }
  const cpuMs = (tally: Tally): number =>
    (tally.cpuSeconds * 1000) / (workload.perEvent ? tally.events : tally.ms.length);
  for (const [index, tally] of tallies.entries()) {
    const { name, server } = targets[index] as Target;
    const times = [percentile(tally.ms, 0.5), percentile(tally.ms, 0.99), percentile(tally.firstByteMs, 0.5)].map(
      (ms) => ms.toFixed(1),
    );
    const cpu = `${cpuMs(tally).toPrecision(3)}${workload.perEvent ? ' an event' : ''}`;
    const cells = [
      workload.name,
      name,
      tally.rate.toFixed(1),
      ...times,
      cpu,
      server.megabytes().toFixed(0),
      tally.blocked,
      tally.failed,
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
  if (flags['reply-checks']) {
    ratios.push(`${workload.name}: ${costOfChecks(tallies as [Tally, Tally])}`);
    continue;
  }
  const [, bare, portkey, ours] = tallies as [Tally, Tally, Tally, Tally];
  ratios.push(
    workload.perEvent
      ? `${workload.name}: ${(cpuMs(ours) / cpuMs(bare)).toFixed(2)} times the bare proxy's CPU time an event, ${(bare.rate / ours.rate).toFixed(2)} times its wall time`
      : `${workload.name}: ${(ours.rate / portkey.rate).toFixed(2)} times Portkey's throughput`,
  );
}
console.log(`\n${ratios.join('\n')}`);
await Promise.all([upstream, ...targets.map(({ server }) => server)].map((server) => server.stop()));
process.exit();
