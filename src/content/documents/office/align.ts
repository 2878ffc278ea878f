import { diffArrays } from 'diff';
import type { Edit } from '../../../wire/splice.js';

/** A search for differences takes the square of their number, so it gives up here. */
const MOST_DIFFERENCES = 1500;
/** A short line may turn up elsewhere by chance, as when one name is the stand-in for another. */
const LONGEST_CHANCE_LINE = 30;
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}、。，：';
const WORD = new RegExp(`[${UNSPACED}]|[^\\s${UNSPACED}]+ *|\\s`, 'gu');
const LETTER = /[\p{L}\p{N}\p{M}\ud800-\udfff]/u;

type Pair = [before: string, after: string];

/**
 * The edits, in order, that turn one text into the other. It pairs lines, then cells, then words, so that what has not
 * changed stays in its place however many values have.
 */
export function findEdits(before: string, after: string): Edit[] {
  const edits: Edit[] = [];
  let position = 0;
  for (const [old, changed] of pairLines(before, after).flatMap(pairCells).flatMap(pairWords)) {
    if (old !== changed) edits.push(narrowed(old, changed, position));
    position += old.length;
  }
  return edits;
}

function pairLines(before: string, after: string): Pair[] {
  const [old, changed] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const [oldLines, changedLines] = [new Set(old), new Set(changed)];
  const hasMoved = (line: string, index: number): boolean =>
    line.length > LONGEST_CHANCE_LINE && line !== changed[index] && changedLines.has(line);
  if (old.length === changed.length && !old.some(hasMoved)) return pairsIn({ old, changed });

  const surplus = new Map<string, number>();
  const wordsOf = (line: string): string[] => line.match(/\S+|\t/g) ?? [];
  const count = (lines: string[], other: Set<string>, step: number): void => {
    for (const line of lines.filter((each) => !other.has(each))) {
      for (const word of wordsOf(line)) surplus.set(word, (surplus.get(word) ?? 0) + step);
    }
  };
  count(old, changedLines, 1);
  count(changed, oldLines, -1);
  // A changed line is known by the words that no edit touched, so that masking alone makes no difference here.
  const untouched = (line: string): string =>
    wordsOf(line)
      .filter((word) => word === '\t' || surplus.get(word) === 0)
      .join(' ');
  const keys = (lines: string[], other: Set<string>) => lines.map((line) => (other.has(line) ? line : untouched(line)));
  const cellCounts = (lines: string[]) => lines.map((line) => String(line.split('\t').length));
  const blocks =
    blocksOf(old, changed, keys(old, changedLines), keys(changed, oldLines)) ??
    blocksOf(old, changed, cellCounts(old), cellCounts(changed));
  return (blocks ?? [{ old, changed }]).flatMap(pairsIn);
}

function pairCells([before, after]: Pair): Pair[] {
  if (before === after) return [[before, after]];
  const cellsOf = (text: string): string[] => text.split(/([\t\n])/);
  return pairsIn({ old: cellsOf(before), changed: cellsOf(after) });
}

function pairWords([before, after]: Pair): Pair[] {
  if (before === after) return [[before, after]];
  const [old, changed] = [before.match(WORD) ?? [], after.match(WORD) ?? []];
  const joined: Block[] = [];
  for (const block of blocksOf(old, changed, old, changed) ?? [{ old, changed }]) {
    const [edit, between] = [joined.at(-2), joined.at(-1)];
    // A lone word that a cut passage shares with its notice is chance, and would tear the notice in two.
    const isChance = between?.isSame && between.old.length === 1 && !/[\t\n]/.test(between.old.join(''));
    if (edit && isChance && (isUneven(edit) || isUneven(block))) {
      edit.old = edit.old.concat(between.old, block.old);
      edit.changed = edit.changed.concat(between.changed, block.changed);
      joined.pop();
    } else joined.push(block);
  }
  return joined.flatMap(pairsIn);
}

interface Block {
  old: string[];
  changed: string[];
  isSame?: boolean;
}

/** Stretches whose keys agree, and the stretches between them. */
function blocksOf(old: string[], changed: string[], oldKeys: string[], changedKeys: string[]): Block[] | undefined {
  const differences = diffArrays(oldKeys, changedKeys, { maxEditLength: MOST_DIFFERENCES });
  if (!differences) return undefined;
  const blocks: Block[] = [];
  let [oldAt, changedAt] = [0, 0];
  for (const { added, removed, count } of differences) {
    const block = {
      old: added ? [] : old.slice(oldAt, oldAt + count),
      changed: removed ? [] : changed.slice(changedAt, changedAt + count),
      isSame: !added && !removed,
    };
    oldAt += block.old.length;
    changedAt += block.changed.length;
    const last = block.isSame || blocks.at(-1)?.isSame ? undefined : blocks.pop();
    blocks.push(last ? { old: last.old.concat(block.old), changed: last.changed.concat(block.changed) } : block);
  }
  return blocks;
}

function isUneven({ old, changed }: Block): boolean {
  return old.length !== changed.length;
}

function pairsIn(block: Block): Pair[] {
  if (isUneven(block)) return [[block.old.join(''), block.changed.join('')]];
  return block.old.map((old, index) => [old, block.changed[index] as string]);
}

/** Leaves out what both begin and end with, but never half of a word. */
function narrowed(old: string, changed: string, position: number): Edit {
  const shorter = Math.min(old.length, changed.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === changed[head]) head++;
  while (head > 0 && LETTER.test(old.charAt(head - 1))) head--;
  while (tail < shorter - head && old.at(-1 - tail) === changed.at(-1 - tail)) tail++;
  while (tail > 0 && LETTER.test(old.charAt(old.length - tail))) tail--;
  return {
    start: position + head,
    end: position + old.length - tail,
    text: changed.slice(head, changed.length - tail),
  };
}
