import { randomUUID } from 'node:crypto';
import { WardgateError } from '../errors.js';
import { Budget } from '../fair/budget.js';
import type { Conversation, Mapping, MaskedPiece, Masker } from '../mask/types.js';
import type { Vault } from '../vault/types.js';
import type { Observer } from './observer.js';

export interface ContextOptions {
  /** Only the same owner can use a context again. */
  owner?: string;
  preset?: string;
  signal?: AbortSignal;
  budget?: Budget;
  observer?: Observer;
}

const MAX_ATTEMPTS = 50;

/** Masking contexts: the stand-ins of texts that were masked on their own, kept in the vault under an id. */
export class Contexts {
  /** The last addition to each busy context. Additions from this process take turns, rather than race and retry. */
  private readonly lastAddition = new Map<string, Promise<unknown>>();

  constructor(
    private readonly masker: Masker,
    private readonly vault: Vault,
    private readonly ttl: number,
  ) {}

  /** Masks a text in the context `id`, or in a new one. The context is stored durably before this resolves. */
  async mask(
    text: string,
    id: string | undefined,
    options: ContextOptions = {},
  ): Promise<MaskedPiece & { id: string }> {
    if (id === undefined) return this.add(text, randomUUID(), options, true);
    const addition = Promise.allSettled([this.lastAddition.get(id)]).then(() => this.add(text, id, options, false));
    this.lastAddition.set(id, addition);
    try {
      return await addition;
    } finally {
      if (this.lastAddition.get(id) === addition) this.lastAddition.delete(id);
    }
  }

  async restore(text: string, id: string, options: ContextOptions = {}): Promise<MaskedPiece> {
    const conversation = await this.open(id, await this.read(id, options), options);
    return conversation.restorer().restore(text);
  }

  private async add(
    text: string,
    id: string,
    options: ContextOptions,
    isNew: boolean,
  ): Promise<MaskedPiece & { id: string }> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const records = isNew ? [] : await this.read(id, options);
      const conversation = await this.open(id, records, options);
      const [masked = { text, fields: [] }] = await conversation.mask([{ text }], options.signal);
      const added = conversation.added();
      // If another replica has added since we read, a stand-in that we chose may be taken.
      const stored =
        (added.length === 0 && !isNew) ||
        (await this.vault.append(keyOf(id, options), JSON.stringify(added), {
          ttl: this.ttl,
          ifLength: records.length,
        }));
      if (stored) {
        options.observer?.masked?.(masked.fields);
        return { ...masked, id };
      }
      await new Promise((resolve) => setTimeout(resolve, Math.random() * 2 * attempt));
    }
    throw new WardgateError('overloaded', 'Too many requests are adding to this context at once. Try again shortly.');
  }

  /** What a context has stored is as much work to take up as it was to make, so it counts against the request. */
  private async open(id: string, records: readonly string[], options: ContextOptions): Promise<Conversation> {
    const { preset, signal, budget = new Budget() } = options;
    const parse = (record: string): Mapping[] => JSON.parse(record);
    const known = (await budget.map(records, parse, signal)).flat();
    budget.reach('stand_ins', known.length);
    if (budget.mustGiveWay) await budget.giveWay(signal);
    const conversation = this.masker.conversation({ scope: scopeOf(id), preset, known, budget });
    if (budget.mustGiveWay) await budget.giveWay(signal);
    return conversation;
  }

  private async read(id: string, options: ContextOptions): Promise<string[]> {
    const records = await this.vault.read(keyOf(id, options), this.ttl);
    if (records) return records;
    throw new WardgateError(
      'context_not_found',
      `context_id: no such context. One lasts ${this.ttl} s after its last use (CACHE_TTL), and belongs to the key that made it. Mask the text again.`,
    );
  }
}

function keyOf(id: string, { owner = '' }: ContextOptions): string {
  return `context:1:${JSON.stringify([owner, id])}`;
}

function scopeOf(id: string): string {
  return `context:${id}`;
}
