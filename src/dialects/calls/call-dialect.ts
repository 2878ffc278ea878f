import type { JsonDocument } from '../../wire/json-document.js';
import type { JsonNode } from '../../wire/json-nodes.js';
import type { CallJudge, WithheldTurn } from './judge.js';

/**
 * How an API writes the calls that its client runs. All of this works on the reply as the model wrote it, before it is
 * restored, so an explanation is restored and remembered like any other answer.
 */
export interface CallDialect {
  /** Has the judge check a whole reply. Returns the JSON that takes its place, if calls are withheld. */
  checkWhole(reply: JsonDocument, judge: CallJudge): string | undefined;
  reader(judge: CallJudge): CallReader;
  /** A frame that clients ignore, which keeps the connection open while a long call is held. */
  keepAlive?: string;
}

/** A call, with its arguments as JSON or as a plain command. */
export interface Call {
  /** Needed only where the provider stores the call. */
  id?: string;
  name: string;
  arguments: string;
}

/** One choice or candidate of a reply. */
export interface CallTurn {
  calls: readonly Call[];
  hasText: boolean;
}

/** What an event of a stream means for the calls. */
export interface EventRole {
  /** It shows something of a call, or would differ if the calls were withheld. */
  call?: boolean;
  /** It may overtake held events that share none of these with it. Without any, it keeps its place. */
  lanes?: readonly number[];
  /** It ends the reply, or breaks it off. */
  ends?: 'complete' | 'error';
}

/** An event whose data is JSON source. */
export interface RawEvent {
  name?: string;
  data: string;
}

/** Gathers the calls of one stream. */
export interface CallReader {
  read(event: JsonDocument): EventRole;
  /** A quick way to tell an event that need not be read while calls are only watched. */
  skips?(event: JsonDocument): boolean;
  /** The call that the event just read added to. If its stream reader has `deltaOf`, repeats are added to it unread. */
  readonly growing?: Call | undefined;
  /** Whether the reply is whole if it stops here, for an API that has no closing event. */
  readonly finished?: boolean;
  /** By the index of the choice. */
  turns(): ReadonlyMap<number, CallTurn>;
  /** Rewrites the held events, so that each of these turns has its explanation in place of its calls. */
  withhold(held: readonly JsonDocument[], explanations: ReadonlyMap<number, string>): RawEvent[];
}

/** For an API whose provider stores replies, and so still waits for the results of calls that the client never saw. */
export interface AfterWithheld {
  /** The ids in a request under which withheld turns may be kept. */
  idsIn(request: JsonNode): string[];
  /** Makes the request valid for a provider that holds these turns. */
  rewrite(request: JsonDocument, turns: readonly WithheldTurn[]): void;
}
