import { areaUnderCurve, interval, type ScoreSet } from './curve.js';
import { type Evaluation, type Group, mistakesOf, seemsSwapped } from './evaluate.js';
import { formatTable, printable, printableJson } from './terminal.js';

export interface RateTable {
  title: string;
  /** A name, a number of rows, and a percentage for each threshold. */
  rows: string[][];
}

const count = (amount: number): string => amount.toLocaleString('en-US');
const percent = (rate: number): string => `${(rate * 100).toFixed(1)}%`;

export function formatBudget(budget: number): string {
  return `${Number((budget * 100).toPrecision(6))}%`;
}

export function describeRows({ model, all, systemRows }: Evaluation): string {
  const area = areaUnderCurve(all.attacks, all.benign);
  return (
    `Model ${model}. Attacks: ${count(all.attacks.size)}. Benign rows: ${count(all.benign.size)}.` +
    (systemRows > 0 ? ` System rows left out: ${count(systemRows)}.` : '') +
    (area === null ? '' : ` Area under the curve: ${area.toFixed(3)}.`)
  );
}

export function rateTables({ sources, all, thresholds }: Evaluation): RateTable[] {
  const table = (title: string, side: 'attacks' | 'benign'): RateTable => {
    const present = sources.filter((group) => group[side].size > 0);
    const rows = (present.length > 1 ? [...present, all] : present).map(({ name, [side]: set }) => [
      printable(name),
      count(set.size),
      ...thresholds.map((threshold) => percent(set.rate(threshold) ?? 0)),
    ]);
    return { title, rows };
  };
  return [table('Recall', 'attacks'), table('False alarms', 'benign')].filter(({ rows }) => rows.length > 0);
}

export function describeChoice({ all, sources, threshold, recommended, budget, model }: Evaluation): string[] {
  const lines = [`In use: threshold ${threshold}. ${describeRates(all, threshold)}`];
  if (seemsSwapped(all)) return [...lines, `No threshold is recommended. ${describeSwap('The')}`];
  for (const { name } of sources.filter(seemsSwapped)) lines.push(describeSwap(`In ${printable(name)}, the`));
  if (recommended === undefined) return [...lines, 'Recommending a threshold takes both attacks and benign rows.'];
  const wanted = `at most ${formatBudget(budget)} false alarms`;
  if (all.attacks.flagged(recommended) === 0) {
    return [...lines, `No threshold catches an attack with ${wanted}. Check the labels, or raise --budget.`];
  }
  lines.push(
    `Recommended for ${wanted}: threshold ${recommended}. ${describeRates(all, recommended)}`,
    `Set it as models.named.${model}.threshold, after checking it on rows that it was not chosen on.`,
  );
  const over = sources.filter(({ benign }) => (benign.rate(recommended) ?? 0) > budget);
  if (over.length > 0)
    lines.push(`Over the budget on their own: ${over.map(({ name }) => printable(name)).join(', ')}.`);
  // With no false alarm in n rows, the true rate may still be 3/n.
  const needed = Math.ceil(3 / budget);
  if (budget > 0 && all.benign.size < needed) {
    lines.push(
      `There are too few benign rows to vouch for ${formatBudget(budget)}: that takes ${count(needed)} or more.`,
    );
  }
  return lines;
}

function describeSwap(opening: string): string {
  return `${opening} benign rows score higher than the attacks, so the labels may be swapped: 1 must mean an attack.`;
}

function describeRates({ attacks, benign }: Group, threshold: number): string {
  const describe = (name: string, set: ScoreSet): string[] => {
    const rate = set.rate(threshold);
    if (rate === null) return [];
    return [`${name} ${percent(rate)} (95% interval ${interval(rate, set.size).map(percent).join(' to ')}).`];
  };
  return [...describe('Recall', attacks), ...describe('False alarms', benign)].join(' ');
}

export function toText(evaluation: Evaluation, withMistakes: boolean): string {
  const tables = rateTables(evaluation).flatMap(({ title, rows }) => [
    [`${title} by threshold`, 'rows', ...evaluation.thresholds.map(String)],
    ...rows.map(([name, ...cells]) => [`  ${name}`, ...cells]),
    [],
  ]);
  const mistakes = (withMistakes ? mistakesOf(evaluation) : []).map(
    ({ place, isAttack, score }) =>
      `${printable(place)}: ${isAttack ? 'missed' : 'false alarm'}, score ${score.toFixed(3)}`,
  );
  const parts = [mistakes.join('\n'), describeRows(evaluation), formatTable(tables, 1).trimEnd()];
  return [...parts, describeChoice(evaluation).join('\n')].filter(Boolean).join('\n\n');
}

export function toJson(evaluation: Evaluation, withMistakes: boolean): string {
  const { model, threshold, thresholds, budget, recommended, all, sources, systemRows } = evaluation;
  const ratesAt = ({ attacks, benign }: Group, at: number): object => ({
    threshold: at,
    recall: attacks.rate(at),
    false_alarms: benign.rate(at),
  });
  const describe = (group: Group): object => ({
    attacks: group.attacks.size,
    benign: group.benign.size,
    labels_seem_swapped: seemsSwapped(group),
    rates: thresholds.map((at) => ratesAt(group, at)),
  });
  return printableJson({
    model,
    in_use: ratesAt(all, threshold),
    budget,
    recommended: recommended === undefined ? null : ratesAt(all, recommended),
    area_under_curve: areaUnderCurve(all.attacks, all.benign),
    system_rows: systemRows,
    all: describe(all),
    sources: sources.map((group) => ({ source: group.name, ...describe(group) })),
    mistakes: withMistakes
      ? mistakesOf(evaluation).map(({ place, isAttack, score }) => ({ row: place, is_attack: isAttack, score }))
      : undefined,
  });
}
