import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { CallTurn } from './call-dialect.js';

/** The name of the vault's notes on withheld turns. They are a stored format. */
export const WITHHELD_NOTES = 'withheld';

/** What the provider is told in place of a withheld call's result. */
export const NOT_RUN = 'This call was not run.';

/** A turn whose calls the provider has stored, and the client has not seen. */
export interface WithheldTurn {
  /** Of the message that we wrote, or of the reply that it stands in. */
  id: string;
  calls: { id: string; type: string }[];
  /** As if the model had written it, and as the client got it. */
  explanation: string;
  shown: string;
  /** A stored conversation has since been given the calls' results. */
  answered?: boolean;
}

/** What a request has to do with calls that the provider stores. */
export interface StoredCalls {
  turns: readonly WithheldTurn[];
  /** It only fetches what was written earlier. */
  fetches: boolean;
  keepsReply: boolean;
  conversation?: string | undefined;
}

const NOTHING_STORED: StoredCalls = { turns: [], fetches: false, keepsReply: false };

/** Gives a dialect the pipeline's verdict on calls. What was withheld once stays so when it is fetched again. */
export class CallJudge {
  readonly holds: boolean;
  readonly watches: boolean;

  constructor(
    private readonly reply: ReplyGuard,
    /** The client will parse the answer. */
    private readonly wantsJson: boolean,
    readonly stored = NOTHING_STORED,
  ) {
    this.holds = reply.calls.holds || (stored.fetches && stored.turns.length > 0);
    this.watches = this.holds || reply.calls.watches || stored.turns.some(({ answered }) => !answered);
  }

  /** The text to add to the turn's own, if its calls are withheld. */
  explain({ calls, hasText }: CallTurn): string | undefined {
    const earlier = calls.map(({ id }) => this.withheldEarlier(id)).find(Boolean);
    if (earlier) return earlier.explanation;
    const explanation = calls.length > 0 && this.reply.calls.watches ? this.reply.calls.check(calls) : undefined;
    if (explanation === undefined) return undefined;
    if (hasText) return `\n\n${explanation}`;
    return this.wantsJson ? JSON.stringify({ error: explanation }) : explanation;
  }

  /** Has each turn checked. Returns the explanations of those that are withheld. */
  explainAll(turns: ReadonlyMap<number, CallTurn>): Map<number, string> {
    const explanations = new Map<number, string>();
    for (const [index, turn] of turns) {
      const explanation = this.explain(turn);
      if (explanation !== undefined) explanations.set(index, explanation);
    }
    return explanations;
  }

  /** A new reply is always checked, since some servers use the same call ids in each. */
  withheldEarlier(callId: string | undefined): WithheldTurn | undefined {
    const { fetches, turns } = this.stored;
    return fetches ? turns.find(({ calls }) => calls.some(({ id }) => id === callId)) : undefined;
  }

  /** Keeps a withheld turn under each id by which a later request may name it. */
  keep(turn: Omit<WithheldTurn, 'shown'>, ids: readonly (string | undefined)[]): void {
    const { fetches, keepsReply } = this.stored;
    if (!(fetches || keepsReply) || this.stored.turns.some(({ id }) => id === turn.id)) return;
    const note = { ...turn, shown: this.reply.restoreText(turn.explanation) };
    for (const id of new Set(ids)) if (id) this.reply.keepNotes(id, WITHHELD_NOTES, [note]);
  }

  /** The stored conversation has taken the request, with the results that we added to it. */
  noteAnswered(): void {
    const { conversation, fetches, turns } = this.stored;
    if (!conversation || fetches) return;
    const notes = turns.filter(({ answered }) => !answered).map((turn) => ({ ...turn, answered: true }));
    if (notes.length > 0) this.reply.keepNotes(conversation, WITHHELD_NOTES, notes);
  }
}

/** Notes are only ever added to, so a turn may have several. The one that says most counts. */
export function turnsOfNotes(notes: readonly WithheldTurn[]): WithheldTurn[] {
  const turns = new Map<string, WithheldTurn>();
  for (const note of notes) {
    const known = turns.get(note.id);
    if (!known || note.answered || known.calls.length === 0) turns.set(note.id, note);
  }
  return [...turns.values()];
}
