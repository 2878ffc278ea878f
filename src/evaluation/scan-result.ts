import type { Source } from '../detect/types.js';
import { attackScore, type Verdict } from '../pipeline/verdict.js';
import { countLineBreaks } from '../text-file.js';
import type { ScanText } from './scan-files.js';
import { printable, printableJson } from './terminal.js';

/** `start` and `end` count code points, as in the guard API. Lines and columns count from 1. */
interface FlaggedStretch {
  start: number;
  end: number;
  line: number;
  column: number;
  score: number;
  text: string;
}

const LONGEST_EXCERPT = 1200;

export function describeScan(name: string, text: string, verdict: Verdict): string {
  const { isSafe, category, subcategory, maxScores } = verdict;
  const kind = isSafe ? 'safe' : `FLAGGED as ${category} (${subcategory})`;
  const lines = [`${printable(name)}: ${kind}, score ${formatScore(attackScore(maxScores), verdict.threshold)}`];
  for (const finding of findFlagged(text, verdict)) {
    const characters = [...finding.text];
    const left = characters.length - LONGEST_EXCERPT;
    const excerpt = characters.slice(0, LONGEST_EXCERPT).join('');
    lines.push(`  line ${finding.line}, column ${finding.column}:`);
    lines.push(...excerpt.split(/\r\n|\r|\n/).map((line) => `  | ${printable(line)}`));
    if (left > 0) lines.push(`  and ${left} more characters, which --json gives`);
  }
  return lines.join('\n');
}

export function scanToJson(name: string, { text, unreadParts }: ScanText, verdict: Verdict, source: Source): string {
  const { isSafe, category, subcategory, maxScores, model, threshold, warning } = verdict;
  const flagged = findFlagged(text, verdict);
  const judgement = { is_safe: isSafe, category, subcategory, max_scores: maxScores };
  return printableJson({
    input: name,
    ...judgement,
    flagged,
    source,
    model,
    threshold,
    warning,
    unread_parts: unreadParts,
  });
}

/** With enough digits to show which side of the threshold it is on. */
function formatScore(score: number, threshold: number): string {
  const digits = [3, 6].find((count) => Number(score.toFixed(count)) > threshold === score > threshold);
  return digits ? score.toFixed(digits) : String(score);
}

function findFlagged(text: string, { chunks, threshold }: Verdict): FlaggedStretch[] {
  const ranges: { start: number; end: number; score: number }[] = [];
  const located = chunks.flatMap((chunk) => {
    const score = attackScore(chunk.scores);
    return score > threshold ? (chunk.attack ?? [chunk]).map(({ start, end }) => ({ start, end, score })) : [];
  });
  for (const { start, end, score } of located.sort((one, other) => one.start - other.start)) {
    const last = ranges.at(-1);
    if (!last || start > last.end) ranges.push({ start, end, score });
    else Object.assign(last, { end: Math.max(last.end, end), score: Math.max(last.score, score) });
  }

  const place = { index: 0, points: 0, line: 1, column: 1 };
  return ranges.map(({ start, end, score }) => {
    const flagged = text.slice(start, end);
    const index = start + flagged.length - flagged.trimStart().length;
    const passed = text.slice(place.index, index);
    const lineStart = Math.max(passed.lastIndexOf('\n'), passed.lastIndexOf('\r')) + 1;
    place.index = index;
    place.points += countPoints(passed);
    place.line += countLineBreaks(passed);
    place.column = (lineStart > 0 ? 1 : place.column) + countPoints(passed.slice(lineStart));
    const { points, line, column } = place;
    return { start: points, end: points + countPoints(flagged.trim()), line, column, score, text: flagged.trim() };
  });
}

function countPoints(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
}
