import type { Range } from '../../../wire/ranges.js';
import type { Form, Opening } from './openings.js';

/** A stream waits for no more of a URL than this. */
const LONGEST_URL = 8192;

const BLANK = ' \t\n\r\f';
const QUOTES = ['"', "'", '\\"', "\\'", '&quot;', '&apos;', '&#34;', '&#39;', '&#x22;', '&#x27;'];

/** What ends each form, unless a quote or a bracket has opened it: any of `stops`, or `closer` unless it is escaped. */
const ENDS: Record<Form, { stops: string; closer?: string }> = {
  inline: { stops: BLANK, closer: ')' },
  reference: { stops: BLANK },
  attribute: { stops: `${BLANK}>` },
  css: { stops: '', closer: ')' },
  bare: { stops: `${BLANK}<` },
  quoted: { stops: '\n' },
  autolink: { stops: `${BLANK}<>` },
  label: { stops: `${BLANK}<`, closer: '](' },
  string: { stops: '' },
};

/** A real value, and the stand-in as the model wrote it. */
export interface Value {
  real: string;
  written: string;
}

/** One stretch of text that something may take for a URL, read to its end as it arrives. */
export class Link {
  readonly form: Form;
  readonly encloses: boolean;
  /** With its real values. */
  text: string;
  readonly values = new Map<Value, Range>();
  ended = false;
  /** It is too long for `text` to be all of it. */
  overflowed = false;
  /** It stands for further URLs, which were too many to read. */
  crowded = false;
  readonly inTag: boolean;
  /** How many characters closed it. */
  ending = 0;
  /** The length of the quote that it has just read, if the end of a tag would end it there. */
  private afterQuote = 0;
  private stops: string;
  private closer: string | undefined;
  /** Until the URL's first character: what may turn out to be its opening quote. */
  private lead: string | undefined;
  private recent = '';
  private depth = 0;
  private escaped = false;

  constructor(
    { form, text, quote, encloses, inTag = false }: Opening,
    /** The markup that it stands in, and ends with. */
    public within?: Link,
  ) {
    this.form = form;
    this.encloses = encloses;
    this.inTag = inTag;
    this.text = text;
    this.stops = ENDS[form].stops;
    this.closer = quote ?? ENDS[form].closer;
    this.lead = text === '' ? '' : undefined;
  }

  /** Nothing more will be added to `text`. */
  get complete(): boolean {
    return this.ended || this.overflowed;
  }

  /** Reads the model's own text. Returns how much of it was read, which includes the URL's ending. */
  read(text: string): number {
    let from = 0;
    while (this.lead !== undefined && from < text.length && this.takesAsLead(text.charAt(from))) from++;
    for (let at = from; at < text.length; at++) {
      const ending = this.endingAt(text.charAt(at));
      if (ending === 0) continue;
      this.append(text.slice(from, at + 1));
      this.end(ending);
      return at + 1;
    }
    this.append(text.slice(from));
    return text.length;
  }

  /** Call it when the markup round it has ended. Markdown takes a broken tag for text, in which a bare link goes on. */
  leave({ inTag, closer, ending, text }: Link): void {
    this.within = undefined;
    if (this.ended) return;
    if (inTag && closer) this.afterQuote = ending;
    else if (!(inTag && /["'=`]/.test(text))) this.end(ending);
  }

  /** Reads part of a value. That never ends a URL, since the stand-in in its place might not. */
  readValue(value: Value, text: string, alreadyRead = 0): void {
    if (this.lead !== undefined) this.endLead();
    const start = this.values.get(value)?.start ?? this.text.length - alreadyRead;
    this.append(text);
    this.escaped = false;
    this.recent = '';
    this.afterQuote = 0;
    if (!this.overflowed) this.values.set(value, { start, end: this.text.length });
  }

  private end(ending: number): void {
    if (!this.overflowed) this.text = this.text.slice(0, -ending);
    this.ending = ending;
    this.ended = true;
  }

  private append(text: string): void {
    if (this.overflowed) return;
    this.overflowed = this.text.length + text.length > LONGEST_URL;
    this.text += text.slice(0, LONGEST_URL - this.text.length);
  }

  private takesAsLead(char: string): boolean {
    const isMarkdown = this.form === 'inline' || this.form === 'reference';
    const lead = this.lead + char;
    // In a block quote, the next line begins with its mark.
    if (BLANK.includes(lead) || (isMarkdown && lead === '>')) return true;
    if (isMarkdown ? lead === '<' : QUOTES.includes(lead)) {
      [this.stops, this.closer, this.lead] = isMarkdown ? ['\n', '>', undefined] : ['', lead, undefined];
      return true;
    }
    const mayBeQuote = !isMarkdown && QUOTES.some((quote) => quote.startsWith(lead));
    if (mayBeQuote) this.lead = lead;
    else this.endLead();
    return mayBeQuote;
  }

  private endLead(): void {
    this.append(this.lead ?? '');
    this.lead = undefined;
  }

  /** The length of the ending that `char` completes, or 0. */
  private endingAt(char: string): number {
    const { closer, escaped, afterQuote } = this;
    this.afterQuote = 0;
    if (afterQuote > 0 && char === '>') return afterQuote + 1;
    this.escaped = char === '\\' && !escaped;
    if (this.stops.includes(char)) return 1;
    if (closer === undefined) return 0;
    if (closer.length > 1) {
      this.recent = (this.recent + char).slice(-closer.length);
      return this.recent === closer ? closer.length : 0;
    }
    if (escaped) return 0;
    if (closer === ')' && char === '(') this.depth++;
    return char === closer && this.depth-- === 0 ? 1 : 0;
  }
}
