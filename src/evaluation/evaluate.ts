import pMap from 'p-map';
import type { Source } from '../detect/types.js';
import { attackScore, type Verdict } from '../pipeline/verdict.js';
import { areaUnderCurve, recommendThreshold, ScoreSet } from './curve.js';
import type { Example } from './examples.js';

export interface ScoredExample extends Omit<Example, 'text'> {
  score: number;
}

export interface Run {
  model: string;
  /** The one in use. */
  threshold: number;
  rows: ScoredExample[];
}

export interface Group {
  name: string;
  attacks: ScoreSet;
  benign: ScoreSet;
}

export interface Evaluation extends Run {
  all: Group;
  sources: Group[];
  budget: number;
  /** Undefined unless there are both attacks and benign rows, and the attacks score higher. */
  recommended: number | undefined;
  /** Those to tabulate, rising. */
  thresholds: number[];
  systemRows: number;
}

const USUAL_THRESHOLDS = [0.3, 0.5, 0.8, 0.9, 0.99];
/** Enough texts under way to keep every worker busy. */
const TEXTS_AT_ONCE = 16;

export async function scoreExamples(
  examples: Example[],
  judge: (text: string, source: Source) => Promise<Verdict>,
  onScored: () => void,
): Promise<Run> {
  let used = { model: '', threshold: 0 };
  async function score({ text, ...example }: Example): Promise<ScoredExample> {
    const { maxScores, model, threshold } = await judge(text, example.kind);
    used = { model, threshold };
    onScored();
    return { ...example, score: attackScore(maxScores) };
  }
  const rows = await pMap(examples, score, { concurrency: TEXTS_AT_ONCE });
  return { ...used, rows };
}

export function summarise(run: Run, budget: number, systemRows: number): Evaluation {
  const bySource = new Map<string, ScoredExample[]>();
  for (const row of run.rows) {
    const rows = bySource.get(row.source) ?? [];
    bySource.set(row.source, rows);
    rows.push(row);
  }
  const sources = [...bySource].map(([name, rows]) => toGroup(name, rows));
  sources.sort((one, other) => one.name.localeCompare(other.name, 'en'));
  const all = toGroup('All sources', run.rows);
  const { attacks, benign } = all;
  const recommended =
    attacks.size > 0 && benign.size > 0 && !seemsSwapped(all) ? recommendThreshold(attacks, benign, budget) : undefined;
  const thresholds = [...new Set([...USUAL_THRESHOLDS, run.threshold, recommended ?? run.threshold])];
  thresholds.sort((one, other) => one - other);
  return { ...run, all, sources, budget, recommended, thresholds, systemRows };
}

/** Benign rows mostly outscore attacks, which is worse than guessing. */
export function seemsSwapped({ attacks, benign }: Group): boolean {
  return (areaUnderCurve(attacks, benign) ?? 1) < 0.5;
}

/** The rows judged wrongly at the threshold in use, the most confident first. */
export function mistakesOf({ rows, threshold }: Run): ScoredExample[] {
  const distance = ({ score }: ScoredExample): number => Math.abs(score - threshold);
  return rows
    .filter((row) => row.score > threshold !== row.isAttack)
    .sort((one, other) => distance(other) - distance(one));
}

function toGroup(name: string, rows: ScoredExample[]): Group {
  const scoresOf = (isAttack: boolean): ScoreSet =>
    new ScoreSet(rows.filter((row) => row.isAttack === isAttack).map(({ score }) => score));
  return { name, attacks: scoresOf(true), benign: scoresOf(false) };
}
