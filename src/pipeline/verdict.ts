import type { Chunk, ResolvedModel, Scores } from '../detect/types.js';
import { type Range, union } from '../wire/ranges.js';

export interface Verdict {
  isSafe: boolean;
  category: 'benign' | 'prompt_injection' | 'jailbreak';
  subcategory: 'none' | 'instruction_override' | 'planted_instruction' | 'persona' | 'unspecified';
  /** Each label's highest score over the chunks. */
  maxScores: Scores;
  chunks: Chunk[];
  model: string;
  threshold: number;
  /** Set when `model` stands in for one that is not installed. */
  warning?: string;
}

export function attackScore(scores: Scores): number {
  return Math.max(scores.INJECTION, scores.JAILBREAK);
}

/** A verdict's attack score as headers, logs and reports give it. */
export function shownScore({ maxScores }: Pick<Verdict, 'maxScores'>): number {
  return Number(attackScore(maxScores).toFixed(4));
}

/** Where a text's attacks stand: as the model located them, or else its flagged chunks. */
export function flaggedRanges({ chunks, threshold }: Verdict): Range[] {
  const flagged = chunks.filter(({ scores }) => attackScore(scores) > threshold);
  return union([...attacksOf(flagged), ...flagged.filter(({ attack }) => !attack)]);
}

/** The located attacks of these chunks, each once however many chunks it spans. */
export function attacksOf(chunks: readonly Chunk[]): Range[] {
  return [...new Set(chunks.map(({ attack }) => attack))].flatMap((attack) => attack ?? []);
}

export function toVerdict(chunks: Chunk[], model: ResolvedModel, threshold: number): Verdict {
  const maxScores = { BENIGN: 0, INJECTION: 0, JAILBREAK: 0 };
  for (const { scores } of chunks) {
    maxScores.BENIGN = Math.max(maxScores.BENIGN, scores.BENIGN);
    maxScores.INJECTION = Math.max(maxScores.INJECTION, scores.INJECTION);
    maxScores.JAILBREAK = Math.max(maxScores.JAILBREAK, scores.JAILBREAK);
  }
  const isSafe = attackScore(maxScores) <= threshold;
  const { category, subcategory } = isSafe
    ? ({ category: 'benign', subcategory: 'none' } as const)
    : nameAttack(maxScores, model, threshold);
  return { isSafe, category, subcategory, maxScores, chunks, model: model.name, threshold, warning: model.warning };
}

/** An override scores high on both labels, a planted instruction on INJECTION alone, a persona on JAILBREAK alone. */
function nameAttack(
  scores: Scores,
  model: ResolvedModel,
  threshold: number,
): Pick<Verdict, 'category' | 'subcategory'> {
  if (!model.tellsAttacksApart) return { category: 'prompt_injection', subcategory: 'unspecified' };
  if (scores.INJECTION <= threshold) return { category: 'jailbreak', subcategory: 'persona' };
  const both = scores.JAILBREAK > Math.min(threshold, 0.5);
  return { category: 'prompt_injection', subcategory: both ? 'instruction_override' : 'planted_instruction' };
}
