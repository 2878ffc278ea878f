import { Link, type Value } from './link.js';
import { LOOK_BACK, type Opening, openingsIn } from './openings.js';
import { isWebUrl } from './target.js';

/** Each open link reads all the text, so their number has a limit. */
const MOST_BARE = 8;
const MOST_OPEN = 32;
/** A string that begins with a URL is taken for one, spaces and all, unless its key says that it is prose. */
const PROSE_KEY =
  /(?:text|body|contents?|message|answer|reply|response|comment|description|summary|notes?|subject|title|caption|str|string)\W*$/i;

export interface ScanOptions {
  /** The text is for a tool. */
  isCode: boolean;
  /** The text is one string of a JSON value, under this key. */
  key?: string;
}

/**
 * Knows which URLs are open at the end of the text so far. It does not know what will render the text, so it follows
 * every reading at once: one place may be inside an attribute, a Markdown link and a bare link.
 */
export class LinkScanner {
  /** Outermost first. */
  open: Link[] = [];
  private before = '';
  private length = 0;
  /** How much white space the text begins with. */
  private indent = 0;

  constructor(private readonly options: ScanOptions) {}

  /** With `value`, the text is that real value. */
  read(piece: string, value?: Value): void {
    const text = this.before + piece;
    const first = this.before.length;
    if (this.indent === this.length) this.indent += piece.length - piece.trimStart().length;
    let from = first;
    for (const [end, openings] of openingsIn(text, first, this.options.isCode)) {
      this.feed(text.slice(from, end), value);
      from = end;
      const start = end - (openings[0]?.text.length ?? 0);
      // Base64 in a key may hold two slashes.
      if (value && start > first && !openings[0]?.text.endsWith(':')) continue;
      if (this.length + start - first === this.indent) openings.unshift(...this.wholeString(openings[0]));
      for (const opening of openings) {
        const link = this.add(opening);
        if (value) link?.readValue(value, '', Math.min(opening.text.length, end - first));
      }
    }
    this.feed(text.slice(from), value);
    this.length += piece.length;
    this.before = text.slice(-LOOK_BACK);
  }

  end(): void {
    for (const link of this.open) link.ended = true;
    this.open = [];
  }

  private wholeString(first: Opening | undefined): Opening[] {
    const { key } = this.options;
    return first?.text && key !== undefined && !PROSE_KEY.test(key) ? [{ ...first, form: 'string' }] : [];
  }

  private feed(text: string, value: Value | undefined): void {
    if (this.open.length === 0 || text === '') return;
    if (value) {
      for (const link of this.open) link.readValue(value, text);
      return;
    }
    const lengths = new Map<Link | undefined, number>();
    for (const link of this.open) {
      const markup = link.within?.ended ? link.within : undefined;
      const inside = lengths.get(markup) ?? text.length;
      lengths.set(link, link.read(text.slice(0, inside)));
      if (markup) link.leave(markup);
      if (markup && !link.ended) link.read(text.slice(inside));
    }
    this.open = this.open.filter(({ ended }) => !ended);
  }

  private add(opening: Opening): Link | undefined {
    const isBare = opening.form === 'bare';
    const lastBare = isBare ? this.open.filter(({ form }) => form === 'bare')[MOST_BARE - 1] : undefined;
    if (lastBare) {
      // It ends where the new one would, so it can stand for both.
      lastBare.within = undefined;
      lastBare.crowded = true;
      return undefined;
    }
    if (this.open.length >= MOST_OPEN) {
      this.open = this.open.filter((link) => link.encloses || link.crowded || isWebUrl(link) !== false);
    }
    if (this.open.length >= MOST_OPEN) {
      // No honest text gets here, so all the rest of it counts as a URL.
      if (this.open.some(({ form, crowded }) => crowded && form === 'string')) return undefined;
      const rest = new Link({ form: 'string', text: '//', encloses: false });
      rest.crowded = true;
      this.open.push(rest);
      return undefined;
    }
    const link = new Link(opening, isBare ? this.open.findLast(({ encloses }) => encloses) : undefined);
    this.open.push(link);
    return link;
  }
}
