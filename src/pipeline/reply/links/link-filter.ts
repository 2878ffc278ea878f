import type { RestoreFilter } from '../../../mask/types.js';
import { decodeJson } from '../../write-back/originals.js';
import { JsonPosition } from '../json-position.js';
import type { Link, Value } from './link.js';
import { LinkRules, type Trust } from './link-rules.js';
import { LinkScanner } from './link-scanner.js';
import { writtenDestination } from './target.js';

/** Text is scanned only once a value follows it, or this much has gathered. */
const MOST_UNREAD = 65_536;

export interface LinkFilterOptions {
  trust: Trust;
  use: 'answer' | 'call';
  /** The text is JSON source. */
  json: boolean;
  /** The text is one string of a JSON value, under this key. */
  key?: string;
  /** False to restore every value, and only report. */
  withholds: boolean;
  found(destination: string | undefined): void;
}

/** A value that waits for the end of a URL, with the text that has come since. */
interface Waiting {
  value: Value;
  links: readonly Link[];
  /** One of the links already stood for too many URLs to read. */
  crowded: Link | undefined;
  source: Value;
  after: string;
}

/** Leaves a stand-in as it is inside a URL on an untrusted host. */
export class LinkFilter implements RestoreFilter {
  private rules: LinkRules | undefined;
  private scanner: LinkScanner | undefined;
  private readonly position: JsonPosition | undefined;
  private readonly waiting: Waiting[] = [];
  private unread = '';
  private reported: Link | undefined;

  constructor(private readonly options: LinkFilterOptions) {
    this.position = options.json ? new JsonPosition() : undefined;
  }

  text(source: string): string {
    if (!this.position) this.unread += source;
    else {
      this.position.read(source, (part, endsPart) => {
        this.unread += part.includes('\\') ? decodeJson(part) : part;
        if (endsPart) this.endText();
      });
    }
    const last = this.waiting.at(-1);
    if (last || this.unread.length > MOST_UNREAD) this.catchUp();
    if (!last) return source;
    last.after += source;
    return this.release();
  }

  value(written: string, real: string): string {
    const source = { written, real };
    const value = this.position ? { written: decodeJson(written), real: decodeJson(real) } : source;
    this.position?.read(written);
    const scanner = this.catchUp();
    scanner.read(value.real, value);
    if (scanner.open.length === 0 && this.waiting.length === 0) return real;
    const links = [...scanner.open];
    this.waiting.push({ value, links, crowded: links.find(({ crowded }) => crowded), source, after: '' });
    return this.release();
  }

  flush(): string {
    this.endText();
    return this.release();
  }

  private catchUp(): LinkScanner {
    const { use, key } = this.options;
    this.scanner ??= new LinkScanner({ isCode: use === 'call', key: this.position ? this.position.key : key });
    if (this.unread !== '') this.scanner.read(this.unread);
    this.unread = '';
    return this.scanner;
  }

  private endText(): void {
    if (this.waiting.length > 0) this.catchUp().end();
    this.scanner = undefined;
    this.unread = '';
  }

  private release(): string {
    const { trust, use, withholds, found } = this.options;
    let output = '';
    let released = 0;
    for (const { value, links, crowded, source, after } of this.waiting) {
      this.rules ??= new LinkRules(trust, use);
      const verdict = crowded ?? this.rules.judge(value, links);
      if (verdict === undefined) break;
      if (verdict !== 'allowed' && verdict !== this.reported) {
        this.reported = verdict;
        found(crowded ? undefined : writtenDestination(verdict));
      }
      output += (verdict !== 'allowed' && withholds ? source.written : source.real) + after;
      released++;
    }
    this.waiting.splice(0, released);
    return output;
  }
}
