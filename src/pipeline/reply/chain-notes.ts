import { type Chains, isNewlyStored, type Reference, type StoredState } from '../chains.js';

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
