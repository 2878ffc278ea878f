import type { RestoreStream } from '../../../mask/types.js';
import { JsonPosition } from '../json-position.js';
import { extendHash, Letters, STRETCH } from './letters.js';
import type { PromptIndex } from './prompt-index.js';

export const LEAK_NOTICE = '[stopped by the security gateway: this answer repeated the system prompt]';

/** A run goes on over this many letters that are not the prompt's, such as a changed word or a heading. */
const LONGEST_EDIT = 24;
/** In characters. Only padding makes a run so long, and then its start is let go. */
const MOST_HELD = 16_384;

/** What a reply is compared with. */
export interface Secret {
  index: PromptIndex;
  /** Stretches that the user wrote too. */
  known: ReadonlySet<number>;
  /** How many letters of the prompt make a run a recital. */
  longRun: number;
}

export interface RecitalOptions {
  /** False to pass all the text at once, and only report. */
  blocks: boolean;
  json: boolean;
  found(): void;
}

/** A word of the reply, and the letters since, that may yet become a stretch of the prompt. */
interface Beginning {
  at: number;
  firstLetter: number;
  hash: number;
}

/** Ends a text where it begins to recite the prompt. Each choice is made letter by letter, so no split changes it. */
export class RecitalFilter implements RestoreStream {
  recited = false;
  private readonly letters = new Letters();
  private readonly position: JsonPosition | undefined;
  private readonly beginnings: Beginning[] = [];
  private run: { at: number; letters: number } | undefined;
  /** The number of the last letter that was part of a stretch of the prompt. */
  private lastMatched = 0;
  private held = '';
  private unfinished = '';
  /** Offsets in the whole text: of `held`, and of `unfinished`. */
  private released = 0;
  private offset = 0;

  constructor(
    private readonly secret: Secret,
    private readonly options: RecitalOptions,
  ) {
    this.position = options.json && options.blocks ? new JsonPosition() : undefined;
  }

  push(delta: string): string {
    return this.advance(delta, true);
  }

  flush(last = ''): string {
    return this.advance(last, false);
  }

  private advance(delta: string, open: boolean): string {
    const { blocks, found } = this.options;
    if (this.recited) return blocks ? '' : delta;
    const text = this.unfinished + delta;
    const length = this.letters.read(text, open, (letter, at, startsWord) =>
      this.step(letter, this.offset + at, startsWord),
    );
    this.unfinished = text.slice(length);
    this.offset += length;
    if (this.recited) found();
    if (!blocks) return delta;

    this.held += delta;
    const start = open || this.recited ? (this.run?.at ?? this.beginnings[0]?.at ?? this.offset) : this.offset;
    const output = this.release(Math.max(start, this.offset - (this.offset % MOST_HELD) - MOST_HELD));
    return this.recited ? output + (this.position?.ending(LEAK_NOTICE) ?? LEAK_NOTICE) : output;
  }

  private release(end: number): string {
    if (end <= this.released) return '';
    const output = this.held.slice(0, end - this.released);
    this.held = this.held.slice(output.length);
    this.released = end;
    this.position?.read(output);
    return output;
  }

  private step(letter: number, at: number, startsWord: boolean): boolean {
    const { index, known, longRun } = this.secret;
    const { count, hash } = this.letters;
    if (count >= STRETCH && index.has(hash)) {
      // What the prompt quotes, or the user wrote, neither adds to a run nor ends it.
      if (!index.quoted.has(hash) && !known.has(hash)) {
        this.run ??= { at: this.beginnings[0]?.at ?? at, letters: 0 };
        this.run.letters += Math.min(STRETCH, count - this.lastMatched);
        this.recited = this.run.letters >= longRun;
      }
      this.lastMatched = count;
    }
    this.followBeginnings(letter, at, startsWord);
    const resumesAt = this.beginnings[0]?.firstLetter ?? count;
    if (resumesAt - this.lastMatched > LONGEST_EDIT) this.run = undefined;
    return this.recited;
  }

  private followBeginnings(letter: number, at: number, startsWord: boolean): void {
    const { beginnings } = this;
    const { count } = this.letters;
    if (startsWord) beginnings.push({ at, firstLetter: count, hash: 0 });
    let kept = 0;
    for (const beginning of beginnings) {
      beginning.hash = extendHash(beginning.hash, letter);
      const isShort = count - beginning.firstLetter + 1 < STRETCH;
      if (isShort && this.secret.index.mayBeginWith(beginning.hash)) beginnings[kept++] = beginning;
    }
    if (kept < beginnings.length) beginnings.length = kept;
  }
}
