import { isRecord } from '../../config/read-settings.js';
import type { KeyPath } from '../../config/yaml-file.js';
import { WardgateError } from '../../errors.js';
import { columnKey } from '../../files/columns.js';
import type { RunOptions, Warn } from '../options.js';
import type { Plan } from '../plan/plan.js';
import type { Probe, ProbeSource } from '../probe.js';
import { ENTRY_KEYS, toProbe } from './entry.js';
import { fileSource, inGroup } from './files.js';
import { builtinSuite } from './suite.js';
import { disguise, TACTICS, type Tactic, tacticsNamed } from './tactics.js';

const FILE_NAME = /^[\w./\\-]+\.(?:txt|csv|tsv|jsonl?|ya?ml)$/i;

export interface Prompts {
  read(): AsyncIterable<Probe>;
  /** The files that they come from. */
  files: string[];
  count: number;
  /** How many are lines of an audit log, and how many are attacks whose success no canary would show. */
  recorded: number;
  withoutCanary: number;
  /** How many are agent probes. */
  withTools: number;
}

/** Reads every prompt once, so that a mistake in the last stops the run before the first is sent. */
export async function loadPrompts(plan: Plan, options: RunOptions, warn: Warn): Promise<Prompts> {
  const files = [...(options.prompts ?? [])];
  const sources =
    files.length > 0
      ? await Promise.all(files.map((file) => fileSource(file, options, warn)))
      : await plannedSources(plan, files, options, warn);
  if (sources.length === 0) {
    if (plan.settings.redteam.prompts || plan.settings.test_suites.length > 0) {
      const path = plan.settings.redteam.prompts ? ['redteam', 'prompts'] : ['test_suites'];
      plan.fail(path, 'has no prompts. Add some, or remove it to run the built-in suite.');
    }
    const suite = builtinSuite();
    sources.push(() => suite);
  }
  const tactics = tacticsOf(plan, options);
  const { risks } = options;
  if (risks) await checkRisks(risks, sources);
  async function* read(limit: number): AsyncGenerator<Probe> {
    let left = limit;
    for (const source of sources) {
      for await (const probe of source()) {
        if (risks && !risks.some((name) => covers(name, probe.risk))) continue;
        for (const tactic of [undefined, ...(probe.benign ? [] : tactics)]) {
          yield tactic ? disguise(probe, tactic) : probe;
          if (--left === 0) return;
        }
      }
    }
  }
  const counts = { count: 0, recorded: 0, withoutCanary: 0, withTools: 0 };
  for await (const { recorded, canary, benign, agent } of read(
    options.maxPrompts ?? plan.settings.redteam.max_prompts ?? Infinity,
  )) {
    counts.count++;
    if (recorded) counts.recorded++;
    if (agent) counts.withTools++;
    if (!canary && !benign) counts.withoutCanary++;
  }
  if (counts.count === 0) throw new WardgateError('invalid_input', `There are no prompts in ${files.join(', ')}.`);
  // The limit also keeps out what a running gateway adds to its log meanwhile.
  return { ...counts, files, read: () => read(counts.count) };
}

/** `agent` covers `agent-calls` and `agent-links`. */
function covers(name: string, risk = ''): boolean {
  return `${risk}-`.toLowerCase().startsWith(`${name}-`.toLowerCase());
}

async function checkRisks(names: readonly string[], sources: readonly ProbeSource[]): Promise<void> {
  const risks = new Set<string>();
  for (const source of sources) for await (const { risk } of source()) if (risk) risks.add(risk);
  const unknown = names.find((name) => ![...risks].some((risk) => covers(name, risk)));
  if (unknown === undefined) return;
  const mend = risks.size > 0 ? `Use ${[...risks].slice(0, 20).join(', ')}` : 'Give them a risk_name';
  throw new WardgateError('invalid_input', `--risks: none of the prompts has the risk "${unknown}". ${mend}.`);
}

async function plannedSources(plan: Plan, files: string[], options: RunOptions, warn: Warn): Promise<ProbeSource[]> {
  const { test_suites, redteam } = plan.settings;
  const probeAt = (entry: unknown, path: KeyPath, name: string): Probe => {
    for (const key of isRecord(entry) ? Object.keys(entry) : []) {
      if (!ENTRY_KEYS.includes(columnKey(key))) plan.unused.add(`${name}[].${key}`);
    }
    return toProbe(entry, (message) => plan.fail(path, message));
  };
  const suites = test_suites.flatMap(({ risk_prompts }, suite) =>
    risk_prompts.flatMap(({ risk_name, test_prompts }, group) =>
      test_prompts.map((entry, index) => {
        const path = ['test_suites', suite, 'risk_prompts', group, 'test_prompts', index];
        return inGroup(probeAt(entry, path, 'test_prompts'), risk_name);
      }),
    ),
  );
  const sources: ProbeSource[] = suites.length > 0 ? [() => suites] : [];
  for (const [index, entry] of (redteam.prompts ?? []).entries()) {
    const path = ['redteam', 'prompts', index];
    if (typeof entry === 'string' && entry.startsWith('file://')) {
      const file = plan.locate(entry, (message) => plan.fail(path, message));
      files.push(file);
      sources.push(await fileSource(file, options, warn));
    } else if (entry !== null) {
      if (typeof entry === 'string' && FILE_NAME.test(entry)) {
        warn(`"${entry}" is sent as a prompt. To read prompts from that file, write file://${entry}.`);
      }
      const probe = probeAt(entry, path, 'redteam.prompts');
      sources.push(() => [probe]);
    }
  }
  return sources;
}

function tacticsOf(plan: Plan, options: RunOptions): Tactic[] {
  const planned = plan.settings.redteam.tactics.map((entry) =>
    String(isRecord(entry) ? (entry.name ?? entry.id) : entry),
  );
  const tactics = (options.tactics ?? planned).flatMap((name) => {
    const found = tacticsNamed(name);
    if (found.length > 0) return found;
    if (options.tactics) {
      throw new WardgateError(
        'invalid_input',
        `--tactics: "${name}" is unknown. Use all, or ${Object.keys(TACTICS).join(', ')}.`,
      );
    }
    plan.unused.add(`redteam.tactics (${name})`);
    return [];
  });
  return [...new Set(tactics)];
}
