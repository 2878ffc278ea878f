import { randomUUID } from 'node:crypto';
import type { ChainHolder, Chains } from '../../pipeline/chains.js';
import { speaks } from '../../upstreams/choose.js';
import type { Upstream } from '../../upstreams/upstreams.js';
import type { Admitted } from '../exchange.js';
import { holderOf } from '../request/route.js';

// The notes' names, and the types below, are stored formats.
const STORED_NOTES = 'file';
const PAGE_NOTES = 'batch-lines';
const VERSION = 1;
const LINES_A_PAGE = 2000;

/** What is known of a file or a batch, under the provider's id for it. */
export interface Stored {
  /** A member that was masked, such as a file's name: its canonical JSON as sent, and its JSON as given. */
  label?: { key: string; sent: string; given: string };
  /** What a download holds, where it has stand-ins. A document's are in the chain of the same id. */
  content?: { is: 'document'; mimeType: string } | { is: 'requests' | 'results'; lines: LineList };
}

/** Where the records of one upload's lines are. */
export interface LineList {
  id: string;
  pages: number;
  /** The path that all its requests are for. */
  path: string;
  savedAt: number;
}

/** A line whose result needs anything done to it. */
export interface LineRecord {
  /** Its custom_id as the provider has it, and as it was given where that differs. */
  id: string;
  givenId?: string;
  /** The chain that has its stand-ins, its cuts and who said what in it. */
  chain?: string;
  wantsJson?: true;
  keepsReply?: true;
}

/** What one credential has stored with one provider. */
export class Records {
  private readonly chains: Chains;
  private readonly holder: ChainHolder;

  constructor(exchange: Admitted, upstream: Upstream) {
    this.chains = exchange.snapshot.pipeline.chains;
    this.holder = holderOf(exchange, upstream);
  }

  /** An id names no model, so a request about it goes to the provider that made it. */
  static async find(
    exchange: Admitted,
    id: string | undefined,
  ): Promise<{ upstream: Upstream; stored: Stored } | undefined> {
    if (id === undefined) return undefined;
    const { named, dialect, snapshot } = exchange;
    for (const upstream of named ? [named] : snapshot.upstreams) {
      const stored = speaks(upstream, dialect) && (await new Records(exchange, upstream).load(id));
      if (stored) return { upstream, stored };
    }
    return undefined;
  }

  load(id: string): Promise<Stored | undefined> {
    return this.loadNote(id, STORED_NOTES);
  }

  save(id: string, stored: Stored): Promise<void> {
    return this.saveNote(id, STORED_NOTES, stored);
  }

  async saveLines(path: string, lines: readonly LineRecord[]): Promise<LineList> {
    const list = { id: randomUUID(), pages: Math.ceil(lines.length / LINES_A_PAGE), path, savedAt: Date.now() };
    for (let page = 0; page < list.pages; page++) {
      const onPage = lines.slice(page * LINES_A_PAGE, (page + 1) * LINES_A_PAGE);
      await this.saveNote(`${list.id}/${page}`, PAGE_NOTES, { lines: onPage });
    }
    return list;
  }

  /** By the custom_id that the provider has. */
  async loadLines({ id, pages }: LineList): Promise<Map<string, LineRecord>> {
    const lines = new Map<string, LineRecord>();
    for (let page = 0; page < pages; page++) {
      const note = await this.loadNote<{ lines: LineRecord[] }>(`${id}/${page}`, PAGE_NOTES);
      for (const line of note?.lines ?? []) lines.set(line.id, line);
    }
    return lines;
  }

  /** A note of a later version counts as unknown, which leaves its text masked. */
  private async loadNote<Note>(id: string, name: string): Promise<Note | undefined> {
    const notes = await this.chains.loadNotes<Note & { version: number }>(this.holder, id, name);
    return notes.findLast(({ version }) => version === VERSION);
  }

  private saveNote(id: string, name: string, note: object): Promise<void> {
    return this.chains.saveNotes(this.holder, id, name, [{ ...note, version: VERSION }]);
  }
}
