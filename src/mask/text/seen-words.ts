import { fold, isAlphanumeric, isDigit } from './characters.js';
import { decode } from './escapes.js';
import { probesOf, type Sketch } from './sketch.js';

/** How many sketches are asked, over all questions, before an index of every text is worth building. */
const MOST_SKETCHES_ASKED = 200_000;

/** Calls `visit` with the hash and the place of each word. A dotted or dashed number is one word. */
function eachWord(text: string, visit: (hash: number, start: number, end: number) => void): void {
  let hash = 0;
  let start = 0;
  for (let index = 0; index <= text.length; index++) {
    const code = index < text.length ? text.charCodeAt(index) : 0;
    const linksDigits =
      code >= 0x2d && code <= 0x2f && isDigit(text.charCodeAt(index - 1)) && isDigit(text.charCodeAt(index + 1));
    const isSmall = code >= 0x61 && code <= 0x7a;
    if (isSmall || isAlphanumeric(code) || linksDigits)
      hash = Math.imul(hash ^ (isSmall ? code : fold(code)), 0x01000193) ^ (hash >>> 15);
    else {
      if (index > start) visit(hash >> 1, start, index);
      hash = 0;
      start = index + 1;
    }
  }
}

/** A text whose sketch is made or fetched when it is first asked for. */
export interface Sketched {
  readonly text: string;
  readonly sketch: Sketch;
}

/** The words of a conversation so far. A text is indexed only when its sketch says that it may hold a candidate. */
export class SeenWords {
  readonly #hashes = new Set<number>();
  #unread: Sketched[] = [];
  #asked = 0;

  /** Costs nothing until a question is asked, and most prompts have no value to mask. */
  add(text: Sketched): void {
    this.#unread.push(text);
  }

  /** Indexes a text at once. A caller with a long one can do so a slice at a time. */
  read(text: string): void {
    eachWord(decode(text), (hash) => this.#hashes.add(hash));
  }

  hasAllWordsOf(candidate: string): boolean {
    // Only words in Latin letters are kept, so a name in another script has none to compare.
    if (!/[A-Za-z\d]/.test(candidate)) return false;
    const plain = decode(candidate);
    for (;;) {
      // The longest word is the easiest to rule out.
      let missing = '';
      let missingHash = 0;
      eachWord(plain, (hash, start, end) => {
        if (end - start <= missing.length || this.#hashes.has(hash)) return;
        missing = plain.slice(start, end);
        missingHash = hash;
      });
      if (missing === '') return true;
      this.#readWhatMayHold(missing);
      if (!this.#hashes.has(missingHash)) return false;
    }
  }

  #readWhatMayHold(word: string): void {
    this.#asked += this.#unread.length;
    const probes = probesOf(word);
    const mayHold = (text: Sketched) => this.#asked > MOST_SKETCHES_ASKED || text.sketch.mayHold(probes);
    if (!this.#unread.some(mayHold)) return;
    for (const { text } of this.#unread.filter(mayHold)) this.read(text);
    this.#unread = this.#unread.filter((text) => !mayHold(text));
  }
}
