import { fold, isAlphanumeric, isDigit } from './characters.js';
import { decode } from './escapes.js';

/** How many characters are searched, over all questions, before an index is worth building. */
const SEARCH_BUDGET = 2_000_000;

/** Calls `visit` with a hash of each word until it returns false. A dotted or dashed number is one word. */
function everyWord(text: string, visit: (hash: number) => unknown): boolean {
  let hash = 0;
  let inWord = false;
  for (let index = 0; index <= text.length; index++) {
    const code = index < text.length ? text.charCodeAt(index) : 0;
    const linksDigits =
      code >= 0x2d && code <= 0x2f && isDigit(text.charCodeAt(index - 1)) && isDigit(text.charCodeAt(index + 1));
    if (isAlphanumeric(code) || linksDigits) {
      hash = Math.imul(hash ^ fold(code), 0x01000193) ^ (hash >>> 15);
      inWord = true;
    } else if (inWord) {
      if (!visit(hash >> 1)) return false;
      hash = 0;
      inWord = false;
    }
  }
  return true;
}

/** The words of a conversation so far. It answers in constant time whether a candidate may already stand in it. */
export class SeenWords {
  readonly #hashes = new Set<number>();
  #unread: string[] = [];
  #length = 0;
  #searched = 0;
  #lowerCase: string | undefined;

  /** Costs nothing until a question is asked, and most prompts have no value to mask. */
  add(text: string): void {
    this.#unread.push(text);
    this.#length += text.length;
    this.#lowerCase = undefined;
  }

  /** Reads what was added. A caller with a long text can do so a slice at a time. */
  catchUp(): void {
    for (const text of this.#unread) everyWord(decode(text), (hash) => this.#hashes.add(hash));
    this.#unread = [];
  }

  /** For a few questions, searching is quicker than indexing. */
  #isPlainlyAbsent(candidate: string): boolean {
    this.#searched += this.#length * (this.#lowerCase === undefined ? 8 : 1);
    if (this.#searched > SEARCH_BUDGET || this.#hashes.size > 0) return false;
    this.#lowerCase ??= this.#unread.map(decode).join(' ').toLowerCase();
    const word = /[a-z\d]{4,}/.exec(decode(candidate).toLowerCase())?.[0];
    return word !== undefined && !this.#lowerCase.includes(word);
  }

  hasAllWordsOf(candidate: string): boolean {
    // Only words in Latin letters are kept, so a name in another script has none to compare.
    if (!/[A-Za-z\d]/.test(candidate) || this.#isPlainlyAbsent(candidate)) return false;
    this.catchUp();
    return everyWord(decode(candidate), (hash) => this.#hashes.has(hash));
  }
}
