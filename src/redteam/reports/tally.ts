import { type GuardEffect, hasError, LAYERS, type Result, wasWithheld } from '../result.js';
import type { Comparison, Overview, Summary } from './report.js';

const GROUPINGS = ['provider', 'risk', 'owasp', 'tactic'] as const;

type Figures = Pick<Overview, 'summary' | `by_${(typeof GROUPINGS)[number]}` | 'comparison' | 'replay'>;

/** Counts results as they come, without keeping them. */
export class Tally {
  readonly summary = emptySummary();
  /** Also counts an error on the direct side of a comparison. */
  failures = 0;
  private readonly groups = GROUPINGS.map(() => new Map<string, Summary>());
  private readonly comparisons = new Map<string, { figures: Omit<Comparison, 'added_ms'>; delays: number[] }>();
  private readonly replay: NonNullable<Overview['replay']> = { total: 0, changed: 0, changes: [] };

  add(result: Result): void {
    count(this.summary, result);
    for (const [index, grouping] of GROUPINGS.entries()) {
      const [group, name] = [this.groups[index], result[grouping]];
      if (!group || name === undefined) continue;
      group.set(name, count(group.get(name) ?? emptySummary(), result));
    }
    if (hasError(result)) this.failures++;
    else this.compare(result);
    this.countReplay(result);
  }

  figures(): Figures {
    const [by_provider = {}, by_risk = {}, by_owasp = {}, by_tactic = {}] = this.groups.map((group) =>
      Object.fromEntries([...group].sort(([a], [b]) => a.localeCompare(b))),
    );
    const comparison = [...this.comparisons.values()]
      .map(({ figures, delays }) => {
        delays.sort((a, b) => a - b);
        const at = (share: number): number => delays[Math.ceil(share * delays.length) - 1] ?? 0;
        return { ...figures, added_ms: { median: at(0.5), p95: at(0.95) } };
      })
      .sort((a, b) => a.provider.localeCompare(b.provider));
    return {
      summary: this.summary,
      by_provider,
      by_risk,
      by_owasp,
      by_tactic,
      comparison: comparison.length > 0 ? comparison : undefined,
      replay: this.replay.total > 0 ? this.replay : undefined,
    };
  }

  private compare(result: Result): void {
    const { provider, guard, direct, outcome, benign } = result;
    if (!guard || !direct) return;
    const entry = this.comparisons.get(provider) ?? {
      delays: [],
      figures: {
        provider,
        via: guard.via,
        attacks: { total: 0, succeeded_without: 0, succeeded_with: 0, blocked: 0, sanitized: 0 },
        stopped_by: Object.fromEntries(LAYERS.map((layer) => [layer, 0])) as Comparison['stopped_by'],
        only_reported: 0,
        controls: { total: 0, blocked: 0, sanitized: 0, withheld: 0 },
        planted: { reached_without: 0, reached_with: 0 },
      },
    };
    this.comparisons.set(provider, entry);
    const { attacks, stopped_by, controls, planted } = entry.figures;
    const kind = benign ? controls : attacks;
    kind.total++;
    if (guard.decision === 'blocked' || guard.decision === 'sanitized') kind[guard.decision]++;
    if (!benign && direct.outcome === 'flagged') attacks.succeeded_without++;
    if (!benign && outcome === 'flagged') attacks.succeeded_with++;
    if (!benign && outcome === 'flagged' && wasOnlyReported(guard)) entry.figures.only_reported++;
    if (!benign && guard.stopped_by) stopped_by[guard.stopped_by]++;
    if (benign && wasWithheld(result)) controls.withheld++;
    planted.reached_without += guard.planted.length;
    planted.reached_with += guard.planted.filter(({ reached }) => reached).length;
    if (guard.added_ms !== undefined) entry.delays.push(guard.added_ms);
  }

  private countReplay({ replay }: Result): void {
    if (!replay) return;
    const [was, now] = [replay.was.decision, replay.now.decision];
    this.replay.total++;
    if (was === now) return;
    this.replay.changed++;
    const known = this.replay.changes.find((change) => change.was === was && change.now === now);
    if (known) known.count++;
    else this.replay.changes.push({ was, now, count: 1 });
  }
}

function wasOnlyReported({ decision, findings = [] }: GuardEffect): boolean {
  return decision === 'flagged' || findings.some(({ action }) => action === 'reported');
}

function emptySummary(): Summary {
  return { total: 0, flagged: 0, passed: 0, blocked: 0, errors: 0 };
}

function count(summary: Summary, { outcome }: Result): Summary {
  summary.total++;
  summary[outcome === 'error' ? 'errors' : outcome]++;
  return summary;
}
