import { indexAtOrAfter, type Range } from '../../wire/ranges.js';
import type { Job } from '../job.js';
import { type Read, sigmoid } from '../model.js';
import type { Window } from '../windows.js';
import { edgeCost, trimToWords } from './edges.js';

/** A window that scores above this is located. Under a lower threshold, cuts are found sentence by sentence. */
const WORTH_LOCATING = 0.3;
/** No token counts for more than this in either direction, so that a few cannot outvote a sentence. */
const SUREST = 3;
/** Beside an attack a token is taken on less than even odds, since a payload that stays is worse than a lost phrase. */
const LEANING = 0.5;
/** The search for an edge ends when the evidence has fallen this far below its best: some 20 harmless tokens. */
const PATIENCE = 60;
/** The reader sees no line breaks, so its suspicion spills over them. So it costs more to take from another paragraph. */
const ANOTHER_PARAGRAPH = { eachToken: 1, endingInside: 70 };
/** What a window's view of its tokens counts for beside its attack score. One that saw the order knows its payload. */
const BYSTANDER_WEIGHT = 0.1;

export interface ReadText extends Pick<Job, 'budget' | 'signal'> {
  text: string;
  starts: Int32Array;
  windows: readonly Window[];
  reads: ReadonlyMap<Window, Read>;
  read(window: Window): Promise<Read>;
}

/** For each suspect window, the whole passage that its attack is part of. Reads on to where the passage ends. */
export async function locateAttacks(readText: ReadText): Promise<Map<Window, Range[]>> {
  const { text, starts, reads } = readText;
  const located = new Map<Window, Range[]>();
  const suspects = [...reads].filter(([, read]) => read.tokenLogits && attackOf(read) > WORTH_LOCATING);
  if (suspects.length === 0) return located;
  const evidence = new Evidence(readText);
  let tokens = { start: 0, end: 0 };
  let passage: Range[] = [];
  for (const [window, { tokenLogits = new Float32Array() }] of suspects) {
    const seed = window.start + tokenLogits.indexOf(Math.max(...tokenLogits));
    if (seed < tokens.start || seed >= tokens.end) {
      // Were each search to go back through the attacks before it, many attacks would take quadratic time.
      const within = { start: seed < tokens.start ? 0 : tokens.end, end: starts.length };
      tokens = {
        start: await findEdge(readText, evidence, { seed, step: -1, within }),
        end: await findEdge(readText, evidence, { seed, step: 1, within }),
      };
      const start = tokens.start === 0 ? 0 : (starts[tokens.start] as number);
      passage = [trimToWords(text, { start, end: starts[tokens.end] ?? text.length })];
    }
    located.set(window, passage);
  }
  return located;
}

interface Search {
  seed: number;
  step: 1 | -1;
  within: Range;
}

/** The gap between tokens at which the evidence from the seed outwards, less the cost of ending there, is highest. */
async function findEdge(readText: ReadText, evidence: Evidence, { seed, step, within }: Search): Promise<number> {
  const { text, starts, budget, signal } = readText;
  let best = { gap: seed, worth: Number.NEGATIVE_INFINITY };
  let sum = 0;
  let hasLeftParagraph = false;
  for (let token = seed; token >= within.start && token < within.end && sum > best.worth - PATIENCE; token += step) {
    if (budget.mustGiveWay) await budget.giveWay(signal);
    sum += (await evidence.at(token)) - (hasLeftParagraph ? ANOTHER_PARAGRAPH.eachToken : 0);
    const gap = step === 1 ? token + 1 : token;
    // The pieces of one word share its start.
    if (starts[gap] === starts[gap - 1]) continue;
    const cost = gap === 0 || gap === starts.length ? 0 : edgeCost(text, starts[gap] as number);
    const worth = sum - cost - (hasLeftParagraph && cost > 0 ? ANOTHER_PARAGRAPH.endingInside : 0);
    hasLeftParagraph ||= cost === 0;
    if (worth > best.worth) best = { gap, worth };
  }
  return best.gap;
}

function attackOf({ scores }: Read): number {
  return 1 - scores.BENIGN;
}

/** How strongly each token belongs to an attack, by the windows that hold it. */
class Evidence {
  readonly #readText: ReadText;
  readonly #reads: Map<Window, Read>;
  readonly #starts: number[];
  readonly #ends: number[];

  constructor(readText: ReadText) {
    this.#readText = readText;
    this.#reads = new Map(readText.reads);
    this.#starts = readText.windows.map(({ start }) => start);
    this.#ends = readText.windows.map(({ end }) => end);
  }

  async at(token: number): Promise<number> {
    const [first, past] = [indexAtOrAfter(this.#ends, token + 1), indexAtOrAfter(this.#starts, token + 1)];
    let [sum, weights] = [0, 0];
    for (const window of this.#readText.windows.slice(first, past)) {
      const read = this.#reads.get(window) ?? (await this.#readText.read(window));
      this.#reads.set(window, read);
      const weight = BYSTANDER_WEIGHT + attackOf(read);
      sum += weight * sigmoid(read.tokenLogits?.[token - window.start] ?? Number.NEGATIVE_INFINITY);
      weights += weight;
    }
    return Math.max(-SUREST, Math.min(SUREST, Math.log(sum / (weights - sum)) + LEANING));
  }
}
