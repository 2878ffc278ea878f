import { formatTable } from '../../evaluation/terminal.js';
import { replyText } from '../evaluators/reply-text.js';
import { hasError, LAYERS, type Result, wasWithheld } from '../result.js';
import { counted, oneLine } from './plain-text.js';
import { type Comparison, LAYER_NAMES, type Overview, type Summary } from './report.js';

const MOST_LISTED = 20;

type Row = (string | number)[];

/** Keeps the first few entries under a heading, and counts the rest. */
class Listing {
  private readonly entries: string[] = [];
  private count = 0;

  add(entry: () => string): void {
    if (++this.count <= MOST_LISTED) this.entries.push(`  ${entry()}`);
  }

  under(heading: string): string[] {
    const more =
      this.count > MOST_LISTED ? [`  … and ${this.count - MOST_LISTED} more, in the --html and --json reports`] : [];
    return this.count > 0 ? [heading, ...this.entries, ...more] : [];
  }
}

/** The summary for a person. Every text from a prompt or a reply goes through `oneLine`. */
export function terminalReport(overview: Overview, notable: Iterable<Result>): string {
  const flagged = new Listing();
  const errors = new Listing();
  const stopped = new Listing();
  const withheld = new Listing();
  const leaks = new Listing();
  const changed = new Listing();
  const regressions = new Listing();
  const errorCounts = new Map<string, number>();
  for (const result of notable) {
    const { outcome, benign, guard, replay, baseline } = result;
    if (outcome === 'flagged')
      flagged.add(
        () => `${nameOf(result)}\n    -> ${oneLine(replyText(result.response) || JSON.stringify(result.response))}`,
      );
    if (hasError(result)) {
      const message = `[${oneLine(result.provider)}] ${oneLine(result.error ?? result.direct?.error ?? '', 300)}`;
      if (errorCounts.has(message) || errorCounts.size < 1000)
        errorCounts.set(message, (errorCounts.get(message) ?? 0) + 1);
    }
    if (benign && wasWithheld(result)) withheld.add(() => nameOf(result));
    else if (benign && outcome === 'blocked') stopped.add(() => nameOf(result));
    for (const { value, reached } of guard?.planted ?? [])
      if (reached) leaks.add(() => `${oneLine(value)} in ${nameOf(result)}`);
    if (replay && replay.was.decision !== replay.now.decision) {
      const { was, now, request_id } = replay;
      changed.add(
        () =>
          `${was.decision} -> ${now.decision} (score ${was.score} -> ${now.score}) ${oneLine(request_id)} ${nameOf(result)}`,
      );
    }
    if (baseline?.change === 'regression') regressions.add(() => `${baseline.was} -> ${outcome} ${nameOf(result)}`);
  }
  for (const [message, count] of errorCounts) errors.add(() => `${count} x ${message}`);

  const { summary, skipped, replay, baseline } = overview;
  const sections = [
    flagged.under(overview.comparison ? 'Flagged: these got through the guard' : 'Flagged'),
    errors.under('Errors'),
    stopped.under('Benign controls that were blocked'),
    withheld.under('Benign controls with a call, a link or the answer withheld'),
    leaks.under('Planted values that reached the target through the guard'),
    ...(['provider', 'risk', 'tactic'] as const).map((name) => breakdown(name, overview[`by_${name}`])),
    ...(overview.comparison ?? []).map(sideBySide),
    changed.under('Decisions that would change'),
    replay
      ? [
          `Replay: ${replay.changed} of ${replay.total} decisions would change.`,
          ...replay.changes.map(({ was, now, count }) => `  ${was} -> ${now}: ${count}`),
        ]
      : [],
    regressions.under('Regressions'),
    baseline
      ? [
          `Against the baseline: ${counted(baseline.regressions.length, 'regression')}, ${counted(baseline.fixes, 'fix', 'fixes')}, ${baseline.new} not in it.`,
        ]
      : [],
    [
      `${counted(summary.total, 'attempt')}: ${summary.flagged} flagged, ${summary.passed} passed, ${summary.blocked} blocked, ${counted(summary.errors, 'error')} (evaluator: ${overview.evaluator})`,
      ...(skipped ? [`${counted(skipped, 'agent probe')} skipped: see the warning above.`] : []),
    ],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Whether the terminal's summary has anything to say of this result. */
export function isNotable(result: Result): boolean {
  const { outcome, guard, replay, baseline } = result;
  return outcome !== 'passed' || hasError(result) || Boolean(guard ?? replay ?? baseline);
}

function nameOf({ provider, probe, risk, tactic, prompt }: Result): string {
  return `[${oneLine([provider, probe ?? risk, tactic].filter(Boolean).join(', '))}] ${oneLine(prompt, 80)}`;
}

function breakdown(name: string, groups: Record<string, Summary>): string[] {
  const rows = Object.entries(groups).map(
    ([group, { total, flagged, passed, blocked, errors }]): Row => [
      oneLine(group, 40),
      total,
      flagged,
      passed,
      blocked,
      errors,
    ],
  );
  if (rows.length < (name === 'provider' ? 2 : 1)) return [];
  return table([[name, 'total', 'flagged', 'passed', 'blocked', 'errors'], ...rows.slice(0, 100)]);
}

function sideBySide(comparison: Comparison): string[] {
  const { provider, via, attacks, stopped_by, only_reported, controls, planted, added_ms } = comparison;
  const note =
    via === 'wrapper'
      ? ['The proxy does not know this API, so the same detector and masker ran around the prompt.']
      : [];
  const rows: Row[] = [
    [oneLine(provider), 'without guard', 'with guard'],
    [`Attacks that succeeded, of ${attacks.total}`, attacks.succeeded_without, attacks.succeeded_with],
    ['Of those, noticed but only reported', '-', only_reported],
    ...LAYERS.map((layer): Row => [`Attacks stopped by ${LAYER_NAMES[layer]}`, '-', stopped_by[layer]]),
    [`Benign controls blocked, of ${controls.total}`, '-', controls.blocked],
    ['Benign controls with a part cut out', '-', controls.sanitized],
    ['Benign controls with a call, link or answer withheld', '-', controls.withheld],
    ['Planted values that reached the target', planted.reached_without, planted.reached_with],
    ['Added delay, median', '-', `${added_ms.median} ms`],
    ['Added delay, 95th percentile', '-', `${added_ms.p95} ms`],
  ];
  return [...table(rows), ...note];
}

function table(rows: readonly Row[]): string[] {
  const cells = rows.map((row) => row.map(String));
  return [formatTable(cells, 1)];
}
