import type { Kind } from '../../content/shape.js';
import { type Chains, isNewlyStored, type Reference, type StoredState } from '../chains.js';

/** The name of the notes on unfinished texts, and how their ids begin. They are a stored format. */
const UNFINISHED = 'unfinished';

/** A text at whose end the provider stopped, to go on with it in the reply to another request. */
export interface UnfinishedText {
  kind: Kind;
  written: string;
}

/** What a request builds on if it asks the provider to go on from `token`. */
export function continuationOf(token: string): Reference {
  return { id: `${UNFINISHED}:${token}`, kind: 'optional' };
}

interface Carried {
  /** What the request's own texts add. */
  own(): readonly unknown[];
  /** That, with all that the request builds on. */
  all(): readonly unknown[];
}

/** What a request reads and leaves beside its chain, whether or not masking is on. */
export class ChainNotes {
  private readonly carried = new Map<string, Carried>();

  constructor(
    private readonly chains: Chains,
    private readonly stored: StoredState,
  ) {}

  /** The notes of all that the request builds on. */
  async load<Note>(name: string): Promise<Note[]> {
    const { holder, references } = this.stored;
    return (await Promise.all(references.map(({ id }) => this.chains.loadNotes<Note>(holder, id, name)))).flat();
  }

  save(id: string, name: string, notes: readonly unknown[]): Promise<void> {
    return this.chains.saveNotes(this.stored.holder, id, name, notes);
  }

  saveUnfinished(token: string, text: UnfinishedText): Promise<void> {
    return this.save(continuationOf(token).id, UNFINISHED, [text]);
  }

  /** The text that the request's reply goes on with. */
  async loadUnfinished(): Promise<UnfinishedText | undefined> {
    const { holder, references } = this.stored;
    const reference = references.find(({ id }) => id.startsWith(`${UNFINISHED}:`));
    return reference && (await this.chains.loadNotes<UnfinishedText>(holder, reference.id, UNFINISHED)).at(-1);
  }

  /** Has these notes follow the request's texts to wherever the provider keeps them. */
  carry(name: string, notes: Carried): void {
    if (this.stored.sendsText) this.carried.set(name, notes);
  }

  /** The provider has added the request's texts to the conversations that it names. */
  async accepted(): Promise<void> {
    for (const { id } of this.stored.references.filter(({ kind }) => kind === 'conversation')) {
      await Promise.all([...this.carried].map(([name, { own }]) => this.save(id, name, own())));
    }
  }

  /** The provider keeps the request's texts under a new id. */
  async link(reference: Reference): Promise<void> {
    if (!isNewlyStored(reference, this.stored)) return;
    await Promise.all([...this.carried].map(([name, { all }]) => this.save(reference.id, name, all())));
  }
}
