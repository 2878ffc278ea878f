import { WardgateError } from '../errors.js';
import type { Conversation, Mapping } from '../mask/types.js';
import type { Vault } from '../vault/types.js';
import type { Original } from './write-back/originals.js';

const YEAR = 365 * 24 * 60 * 60;

/** Whose chain it is. An id alone must not open one, since ids travel further than credentials. */
export interface ChainHolder {
  provider: string;
  credential: string;
}

/**
 * Text that the provider holds. A `reply` is fixed, and must be one that we relayed. A `conversation` grows with
 * each request. An `optional` one need not be known, and neither need a `summary`, which stands for earlier turns
 * and which the client keeps even where the provider stores nothing.
 */
export interface Reference {
  id: string;
  kind: 'reply' | 'conversation' | 'optional' | 'summary';
}

/** What a request has to do with text that the provider keeps. */
export interface StoredState {
  holder: ChainHolder;
  references: readonly Reference[];
  /** False for a request that only fetches what is stored. */
  sendsText: boolean;
  /** The provider keeps the reply for later requests. */
  keepsReply: boolean;
}

/** The stand-ins of text that the provider stores, which later requests refer to by id and do not send again. */
export class Chains {
  constructor(
    private readonly vault: Vault,
    private readonly ttl: number,
  ) {}

  async load(holder: ChainHolder, { id, kind }: Reference): Promise<Mapping[]> {
    const records = await this.vault.read(keyOf(holder, id), this.ttl);
    const marked =
      kind === 'conversation' && (await this.vault.read(markOf(holder, id), this.ttl + YEAR)) !== undefined;
    if (records) return records.flatMap((record) => JSON.parse(record) as Mapping[]);
    // A conversation without a mark was made elsewhere, and holds none of our stand-ins.
    if (kind !== 'reply' && !marked) return [];
    throw notFound();
  }

  /** The provider never saw a blocked request, so we keep it under the id of our answer. */
  async saveBlocked(holder: ChainHolder, id: string, request: string): Promise<void> {
    await this.vault.append(keyOf(holder, id, 'blocked'), request, { ttl: this.ttl });
  }

  async loadBlocked(holder: ChainHolder, id: string): Promise<string> {
    const [request] = (await this.vault.read(keyOf(holder, id, 'blocked'), this.ttl)) ?? [];
    if (request === undefined) throw notFound();
    return request;
  }

  /** Notes are whatever else a later request must know of a stored text. Each `name` is a stored format. */
  async loadNotes<Note>(holder: ChainHolder, id: string, name: string): Promise<Note[]> {
    const records = await this.vault.read(keyOf(holder, id, `chain-${name}`), this.ttl);
    return records?.flatMap((record) => JSON.parse(record) as Note[]) ?? [];
  }

  async saveNotes(holder: ChainHolder, id: string, name: string, notes: readonly unknown[]): Promise<void> {
    if (notes.length > 0)
      await this.vault.append(keyOf(holder, id, `chain-${name}`), JSON.stringify(notes), { ttl: this.ttl });
  }

  /** Keeps a record for `ttl` seconds, unless the id has one under this `name` already. Says whether it was the first. */
  claim(holder: ChainHolder, id: string, name: string, record: string, ttl: number): Promise<boolean> {
    return this.vault.append(keyOf(holder, id, `claim-${name}`), record, { ttl, ifLength: 0 });
  }

  async loadClaim(holder: ChainHolder, id: string, name: string, ttl: number): Promise<string | undefined> {
    return (await this.vault.read(keyOf(holder, id, `claim-${name}`), ttl))?.[0];
  }

  async has(holder: ChainHolder, { id }: Reference): Promise<boolean> {
    return (await this.vault.read(keyOf(holder, id), this.ttl)) !== undefined;
  }

  async save(holder: ChainHolder, { id, kind }: Reference, mappings: readonly Mapping[]): Promise<void> {
    if (mappings.length === 0 && kind !== 'reply' && kind !== 'conversation') return;
    // An empty record only has to exist.
    const ifLength = mappings.length === 0 ? 0 : undefined;
    await this.vault.append(keyOf(holder, id), JSON.stringify(mappings), { ttl: this.ttl, ifLength });
  }

  /** Call it once the provider has accepted the holder's credential, or a wrong one could claim the conversation. */
  async mark(holder: ChainHolder, { id, kind }: Reference): Promise<void> {
    if (kind === 'conversation') await this.vault.append(markOf(holder, id), '', { ttl: this.ttl + YEAR, ifLength: 0 });
  }
}

/** One request's part in a chain: the stand-ins that it builds on, and those that it leaves for later requests. */
export class Chain {
  private constructor(
    private readonly chains: Chains,
    private readonly stored: StoredState,
    readonly known: readonly Mapping[],
    /** What was cut from the stored texts. */
    readonly cuts: readonly Original[],
  ) {}

  static async open(chains: Chains, stored: StoredState): Promise<Chain> {
    const { holder, references } = stored;
    const [loaded, cuts] = await Promise.all([
      Promise.all(references.map((reference) => chains.load(holder, reference))),
      Promise.all(references.map((reference) => chains.loadNotes<Original>(holder, reference.id, 'cuts'))),
    ]);
    const distinctCuts = new Map(cuts.flat().map((cut) => [JSON.stringify(cut), cut]));
    return new Chain(chains, stored, loaded.flat(), [...distinctCuts.values()]);
  }

  /** Adds the request's stand-ins to the stored conversations that it goes on with. */
  async extend(conversation: Conversation): Promise<void> {
    const { holder, references } = this.stored;
    for (const reference of references.filter(({ kind }) => kind === 'conversation')) {
      await this.chains.save(holder, reference, conversation.added());
    }
  }

  /** `cuts` are the request's own. */
  async accepted(cuts: readonly Original[]): Promise<void> {
    const { holder, references } = this.stored;
    for (const reference of references.filter(({ kind }) => kind === 'conversation')) {
      await this.chains.saveNotes(holder, reference.id, 'cuts', cuts);
    }
    await Promise.all(references.map((reference) => this.chains.mark(holder, reference)));
  }

  /** Keeps all the stand-ins and cuts under an id that the provider gave its reply. */
  async link(reference: Reference, conversation: Conversation, cuts: readonly Original[]): Promise<void> {
    const { holder } = this.stored;
    if (!isNewlyStored(reference, this.stored)) return;
    await this.chains.save(holder, reference, distinct([...this.known, ...conversation.added()]));
    await this.chains.saveNotes(holder, reference.id, 'cuts', cuts);
    await this.chains.mark(holder, reference);
  }
}

/** Whether the provider keeps a request's texts under an id that its reply gives. */
export function isNewlyStored(reference: Reference, { references, keepsReply }: StoredState): boolean {
  return (keepsReply || reference.kind === 'summary') && !references.some(({ id }) => id === reference.id);
}

/** Several stored items may hold the same mapping, and the last is the newest. */
function distinct(mappings: readonly Mapping[]): Mapping[] {
  return [...new Map(mappings.map((mapping) => [`${mapping.type}\n${mapping.standIn}`, mapping])).values()];
}

function notFound(): WardgateError {
  return new WardgateError(
    'conversation_not_found',
    'The stored response or conversation cannot be restored: it has expired here (vault.chain_ttl), was made with ' +
      'another credential, or did not pass through this gateway. Start anew, or send the history in the request.',
  );
}

function keyOf({ provider, credential }: ChainHolder, id: string, kind = 'chain'): string {
  return `${kind}:1:${JSON.stringify([provider, credential, id])}`;
}

/** Outlives a conversation's stand-ins, so that an expired one is told from one that we never saw. */
function markOf({ provider }: ChainHolder, id: string): string {
  return `chain-mark:1:${JSON.stringify([provider, id])}`;
}
