import type { Budget } from '../fair/budget.js';
import type { MaskingSettings } from './settings.js';

/** One text to mask. */
export interface Piece {
  text: string;
  /** The JSON key that holds the text, where there is one: `password` makes its value a secret. */
  key?: string;
  /** Part of the system prompt. A credential seen only there is restored in tool arguments, not in visible text. */
  system?: boolean;
  /** A tool's description, a schema or a grammar. Only values of certain form, or found elsewhere, are masked in it. */
  definition?: boolean;
  /** The text before this one in the conversation, which may ask for a bare value or end in its label. */
  follows?: string;
  /** The model's own earlier words. Nothing is searched for in them, and without `uses` they never change. */
  verbatim?: boolean;
  /**
   * With `verbatim`: the mappings that restoring this text once used. They are taken up before any other value, so a
   * reply is still restored after the client has dropped the turn that held the value. The text changes only where
   * one of them clashes with an earlier one, or where it holds a value that is masked elsewhere.
   */
  uses?: readonly Mapping[];
  /** With `verbatim`: the mappings whose stand-ins a signed text holds. No other value is given one of those. */
  mentions?: readonly Mapping[];
}

/** A value and its stand-in. Plain JSON, since the vault stores it. */
export interface Mapping {
  type: string;
  original: string;
  standIn: string;
  systemOnly?: boolean;
}

export interface MaskedPiece {
  text: string;
  /** What was replaced in this piece, in order, repeats included. A redacted value's `standIn` is its marker. */
  fields: Mapping[];
  /** Where each of `fields` began in the text as it was given. Left out where nothing was masked. */
  starts?: readonly number[];
}

export interface RestoreOptions {
  /** The text is JSON source: stand-ins may be written with escapes, and originals get escaped. */
  json?: boolean;
  /** Tool arguments also get the credentials that only the system prompt held. */
  toolArguments?: boolean;
  /** For this one text. Without it every value is restored. */
  filter?: RestoreFilter;
}

/** Is given a text in order, and decides which of its stand-ins are restored. Each method returns what may go out. */
export interface RestoreFilter {
  /** Text without a stand-in. In JSON it never ends inside an escape. */
  text(source: string): string;
  /** A stand-in as the model wrote it, and what would replace it. */
  value(written: string, real: string): string;
  flush(): string;
}

/** Restores one logical string as its pieces arrive, however it is cut. */
export interface RestoreStream {
  /** Holds back only a tail that could still be part of a stand-in. Never returns half of a restored value. */
  push(delta: string): string;
  /** Returns what was held back. */
  flush(): string;
}

export interface Restorer {
  /** True when there is nothing to restore, so that a reply can pass untouched. */
  readonly empty: boolean;
  /** `fields` lists each mapping that was found, once. */
  restore(text: string, options?: RestoreOptions): { text: string; fields: Mapping[] };
  /** `fields` gives each mapping that was found so far, once. */
  stream(options?: RestoreOptions): RestoreStream & { fields(): Mapping[] };
}

/** The stand-ins of one request, or of one context of the guard API. */
export interface Conversation {
  /**
   * A value found in one piece is masked in all of them, and in later calls.
   * Rejects with `sensitive_data_blocked`, `masking_unavailable`, a refusal from the budget, or the signal's reason.
   */
  mask(pieces: readonly Piece[], signal?: AbortSignal): Promise<MaskedPiece[]>;
  /** The mappings made or changed since the conversation was opened. Append them to `known` to go on with it later. */
  added(): Mapping[];
  restorer(): Restorer;
  /** Lets the chat's next turn go on from this one. After that, neither this nor its restorers may be used. */
  release(): void;
}

export interface ConversationOptions {
  /** Stand-ins derive from the secret and this: a tenant's name in the proxy, a context's id in the guard API. */
  scope: string;
  /** A preset that replaces the configured one. */
  preset?: string;
  /** Earlier results of `added`, oldest first. */
  known?: readonly Mapping[];
  /** The request that the work is counted against. */
  budget?: Budget;
}

export interface Masker {
  /** Cheap: the proxy opens one for each request. */
  conversation(options: ConversationOptions): Conversation;
  /** Finds the values in texts that a conversation is about to mask, which then need not search them. */
  search(
    pieces: readonly Piece[],
    options: Pick<ConversationOptions, 'preset' | 'budget'>,
    signal?: AbortSignal,
  ): Promise<void>;
  /** The active recognisers. */
  rules(preset?: string): { name: string; type: string; action: string; description: string }[];
  close(): Promise<void>;
}

export interface MaskerOptions {
  settings: MaskingSettings;
  secret: Buffer;
}
