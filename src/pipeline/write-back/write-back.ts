import { decodedView, JSON_ESCAPE } from '../../mask/text/escapes.js';
import type { RestoreStream } from '../../mask/types.js';
import { type Edit, splice } from '../../wire/splice.js';
import { NOTICE } from '../cut/notice.js';
import { fitInto } from './fit.js';
import { findMatch } from './match.js';
import { decodeJson, type Original, REACH } from './originals.js';
import { siteOf, type Use } from './site.js';

/** Each notice costs a look at all the text before it. Beyond these limits a notice stays a notice. */
const MOST_NOTICES = 256;
const LONGEST_TEXT = 1_000_000;

const HUNK_OPENING = '@@ -';
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const COMMAND_KEY =
  /(?:^|[_.-])(?:commands?|cmd|script|code|shell|sql|query|expression|arg[sv]|chars|stdin|input|url)$/;
const DIFF_KEY = /(?:diff|patch)$/i;

export interface WriteBackOptions {
  /** The text is JSON source. */
  json: boolean;
  use: Use;
  /** The name of the argument, for a text that is one argument alone. */
  key?: string;
}

/**
 * Puts cut texts back where the model writes their notices with their surroundings. Whole texts and streams take this
 * one path, and each choice rests on a fixed stretch of text, so no split changes the result.
 */
export class WriteBack implements RestoreStream {
  private readonly uses = new Map<Original, number>();
  private readonly leads: string[];
  private readonly triggers: string[];
  /** A cut text of several lines changes the counts in a hunk's header, so a patch waits for its end. */
  private readonly holdsHunks: boolean;
  private notices = 0;
  /** The text, or in JSON the present string, as the model wrote it: what has gone out, and what has not. */
  private sent = '';
  private held = '';
  private inHunk = false;
  private inString = false;
  private afterBackslash = false;
  private lastString = '';
  private key: string | undefined;

  constructor(
    private readonly originals: readonly Original[],
    private readonly options: WriteBackOptions,
  ) {
    this.key = options.key;
    this.holdsHunks = originals.some(({ readings }) => readings.some(({ text }) => text.includes('\n')));
    this.leads = [...new Set(['', ...originals.map(({ lead }) => lead)])];
    this.triggers = [...this.leads.map((lead) => lead + NOTICE), ...(this.holdsHunks ? [HUNK_OPENING] : [])];
  }

  push(delta: string): string {
    if (!this.options.json) return this.add(delta);
    let output = '';
    let from = 0;
    for (let at = 0; at < delta.length; at++) {
      const char = delta[at];
      if (!this.inString) {
        if (char === ':') this.key = this.lastString;
        output += char;
        this.inString = char === '"';
        from = at + 1;
      } else if (char === '"' && !this.afterBackslash) {
        output += `${this.add(delta.slice(from, at))}${this.flush()}"`;
        this.inString = false;
      } else this.afterBackslash = char === '\\' && !this.afterBackslash;
    }
    return this.inString ? output + this.add(delta.slice(from)) : output;
  }

  flush(): string {
    const output = this.release(this.held.length);
    this.lastString = this.sent;
    this.sent = '';
    this.inHunk = false;
    return output;
  }

  private add(piece: string): string {
    this.held += piece;
    if (this.inHunk && this.held.length <= LONGEST_TEXT) return '';
    const { held } = this;
    const hunk = this.holdsHunks && held.length <= LONGEST_TEXT ? held.indexOf(HUNK_OPENING) : -1;
    this.inHunk = hunk >= 0;
    let end = this.inHunk ? hunk : held.length - this.unfinishedLength();
    // A notice waits for the text that follows it.
    for (let at = held.indexOf(NOTICE); at >= 0 && at < end; at = held.indexOf(NOTICE, at + 1)) {
      if (held.length < at + NOTICE.length + REACH.after) end = at;
    }
    for (const lead of this.leads) {
      if (held.startsWith(lead + NOTICE, end - lead.length) && end >= lead.length) end -= lead.length;
    }
    return this.release(end);
  }

  /** The length of the longest end of the held text that could grow into something we look for. */
  private unfinishedLength(): number {
    let longest = 0;
    for (const trigger of this.triggers) {
      for (let length = Math.min(trigger.length - 1, this.held.length); length > longest; length--) {
        if (this.held.endsWith(trigger.slice(0, length))) longest = length;
      }
    }
    return longest;
  }

  private release(end: number): string {
    const { held } = this;
    const edits: Edit[] = [];
    const addedLines = new Map<number, { old: number; new: number }>();
    for (let at = held.indexOf(NOTICE); at >= 0 && at < end; at = held.indexOf(NOTICE, at + 1)) {
      if (++this.notices > MOST_NOTICES || this.sent.length + at > LONGEST_TEXT) break;
      const found = this.originalAt(at);
      if (!found) continue;
      edits.push(found.edit);
      if (found.hunk) {
        const { at: header, mark, lines } = found.hunk;
        const added = addedLines.get(header) ?? { old: 0, new: 0 };
        addedLines.set(header, {
          old: added.old + (mark === '+' ? 0 : lines),
          new: added.new + (mark === '-' ? 0 : lines),
        });
      }
    }
    for (const [start, added] of addedLines) {
      const [header, oldStart, oldCount = 1, newStart, newCount = 1] = HUNK_HEADER.exec(held.slice(start)) ?? [];
      const text = `@@ -${oldStart},${Number(oldCount) + added.old} +${newStart},${Number(newCount) + added.new} @@`;
      if (header) edits.push({ start, end: start + header.length, text });
    }
    const written = held.slice(0, end);
    if (this.sent.length <= LONGEST_TEXT) this.sent += written;
    this.held = held.slice(end);
    return edits.length > 0 ? splice(written, edits) : written;
  }

  /** What replaces the notice at this index of the held text, and the hunk that grows by it. */
  private originalAt(at: number): { edit: Edit; hunk?: { at: number; mark: string; lines: number } } | undefined {
    const { json } = this.options;
    const end = at + NOTICE.length;
    const leadLength = Math.max(...this.leads.map((lead) => (this.held.endsWith(lead, at) ? lead.length : 0)));
    const source = this.sent + this.held.slice(0, at - leadLength);
    const head = json ? decodedView(source, JSON_ESCAPE) : { text: source, rawOffset: (offset: number) => offset };
    const tail = this.held.slice(end, end + REACH.after);
    const bareDiff = this.key === undefined ? this.options.use === 'command' : DIFF_KEY.test(this.key);
    const site = siteOf(head.text, json ? decodeJson(tail) : tail, tail.length < REACH.after, this.use(), bareDiff);
    const match = findMatch(site, this.originals, this.uses);
    const text = match && fitInto(site, match.reading);
    if (!match || text === undefined) return undefined;
    this.uses.set(match.original, (this.uses.get(match.original) ?? 0) + 1);
    const start = match.original.lead === '' ? at : at - leadLength;
    const edit = { start, end, text: json ? JSON.stringify(text).slice(1, -1) : text };
    const lines = text.split('\n').length - 1;
    if (site.patch?.headerAt === undefined || lines === 0) return { edit };
    const header = head.rawOffset(site.patch.headerAt) - this.sent.length;
    return header < 0 ? { edit } : { edit, hunk: { at: header, mark: site.patch.mark, lines } };
  }

  /** In JSON, and for a lone argument, the key says whether the text will be run. */
  private use(): Use {
    if (this.key === undefined) return this.options.use;
    if (
      COMMAND_KEY.test(
        this.key
          .replace(/\[\d*\]/g, '')
          .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
          .toLowerCase(),
      )
    )
      return 'command';
    return this.options.use === 'answer' ? 'answer' : 'argument';
  }
}
