import { NOTICE } from '../cut/notice.js';
import { type Original, REACH, type Reading } from './originals.js';
import { endsInJsonString, type Site } from './site.js';

/** In characters other than spaces: about three words, which no sentence about the notice shares by chance. */
const ENOUGH_ALONE = 16;
/** This will do where nothing more could match, or where the reply has already written the same cut back. */
const ENOUGH_WITH_SUPPORT = 3;
/** Where the very next line was edited, the lines beyond it still tell the place. */
const NEAR = { lines: 4, shortest: 12 };

export interface Match {
  original: Original;
  reading: Reading;
}

/** The cut whose surroundings the model wrote at this site. `uses` counts how often each was written back so far. */
export function findMatch(
  site: Site,
  originals: readonly Original[],
  uses: ReadonlyMap<Original, number>,
): Match | undefined {
  const written = sidesOf(site);
  const inJson = endsInJsonString(site.before);
  let best: (Match & { rank: number[] }) | undefined;
  for (const original of originals) {
    const used = uses.get(original) ?? 0;
    for (const reading of original.readings) {
      const seen = SEEN.get(reading) ?? sidesOf(reading);
      SEEN.set(reading, seen);
      const left = sharedLength(written.before, seen.before, -1);
      const right = sharedLength(written.after, seen.after, 1);
      const shared = left + right;
      const bothAlone = written.alone && seen.alone;
      const near = bothAlone ? written.lines.filter((line) => seen.lines.includes(line)).length : 0;
      const allSeen = left === seen.before.length && right === seen.after.length;
      const allWritten = site.use !== 'answer' && left === written.before.length && right === written.after.length;
      const supported = shared >= ENOUGH_WITH_SUPPORT && (allSeen || allWritten || used > 0);
      if (!(shared >= ENOUGH_ALONE || near > 0 || supported || (used > 0 && bothAlone))) continue;
      // Cuts with the same surroundings are taken in their order, and then again from the first.
      const rank = [shared, near, shared < ENOUGH_ALONE ? used : -used, Number(reading.escaped === inJson)];
      if (!best || outranks(rank, best.rank)) best = { original, reading, rank };
    }
  }
  return best;
}

interface Sides {
  /** Without spaces, which a model may change, and without other notices. */
  before: string;
  after: string;
  /** The notice has a line to itself. */
  alone: boolean;
  lines: string[];
}

const SEEN = new WeakMap<Reading, Sides>();

function sidesOf({ before, after }: Pick<Reading, 'before' | 'after'>): Sides {
  const linesOf = (text: string): string[] =>
    text.split('\n').map((line) => line.replaceAll(NOTICE, '').replace(/\s/g, ''));
  const [above, below] = [linesOf(before.slice(-REACH.before)), linesOf(after)];
  const near = [...above.filter(Boolean).slice(-NEAR.lines), ...below.filter(Boolean).slice(0, NEAR.lines)];
  return {
    before: above.join(''),
    after: below.join(''),
    alone: above.at(-1) === '' && below[0] === '',
    lines: near.filter((line) => line.length >= NEAR.shortest),
  };
}

/** How many characters two texts share, from their starts or, going backwards, from their ends. */
function sharedLength(one: string, other: string, direction: 1 | -1): number {
  const most = Math.min(one.length, other.length);
  let length = 0;
  for (let at = direction > 0 ? 0 : -1; length < most && one.at(at) === other.at(at); at += direction) length++;
  return length;
}

function outranks(rank: readonly number[], other: readonly number[]): boolean {
  const first = rank.findIndex((value, index) => value !== other[index]);
  return (rank[first] ?? 0) > (other[first] ?? 0);
}
