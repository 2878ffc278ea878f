import type { Kind, Shape } from '../content/shape.js';
import type { WardgateError } from '../errors.js';
import type { JsonDocument } from '../wire/json-document.js';
import type { JsonNode, JsonString } from '../wire/json-nodes.js';

/** The kinds of server that a request can go to. */
export const APIS = ['openai', 'azure', 'anthropic', 'gemini', 'ollama'] as const;
export type Api = (typeof APIS)[number];

/** One LLM API. */
export interface Dialect {
  api: Api;
  endpoints: readonly Endpoint[];
  errorBody(error: WardgateError, requestId: string): unknown;
}

export interface Endpoint {
  /** For logs and metrics. */
  name: string;
  method: 'GET' | 'POST';
  /** Matches the whole path. The groups `model` and `id` name the model and a stored thing. */
  path: RegExp;
  /** Left out where the request has no body. */
  request?: Shape;
  /** No model acts on this text, so it is masked but not classified. */
  maskOnly?: boolean;
  /** Restores a whole reply. Left out where the reply holds no text. */
  restore?(document: JsonDocument, reply: Reply): void;
  stream?: StreamDialect;
  /** Whether the request asks for an answer in JSON. */
  wantsJson?(request: JsonNode): boolean;
  /** The stored state that the request builds on. `id` is the path's. */
  references?(request: JsonNode | undefined, id: string | undefined): Reference[];
  /** Whether the provider keeps the reply for later requests. */
  stores?(request: JsonNode): boolean;
  /** Token counts in a whole reply or an event. */
  usage?(reply: JsonNode): { input?: number; output?: number };
  /** A reply that says `text`, for the built-in upstream. */
  echo?(text: string, request: JsonNode, url: URL): EchoReply;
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

export interface StreamEvent {
  name?: string;
  data: unknown;
}

export type EchoReply =
  { body: object } | { events: StreamEvent[]; framing: 'sse' | 'ndjson' | 'array'; last?: string };

export interface StreamDialect {
  reader(reply: Reply): StreamReader;
  errorEvent(error: WardgateError): StreamEvent;
  /** A reply of type `application/json` is an array that is written gradually. */
  jsonArray?: boolean;
  /** Some clients ignore the error event, so the connection is broken after it. */
  breakOnError?: boolean;
  /** The query parameter that asks for the events after a sequence number, and the event's field that holds it. */
  resume?: { parameter: string; field: string };
}

export interface StreamReader {
  /** Restores one event in place. Returns the events that must go before it. */
  read(event: JsonDocument): StreamEvent[];
  /** The delta of the event just read, if another event that differs only in that string would do no more than add it. */
  deltaOf?(event: JsonDocument): Delta | undefined;
  /** Events for the text that is still held back. */
  flush(): StreamEvent[];
  /** Whether the upstream has said that the reply is over. */
  readonly complete: boolean;
}

export interface Delta {
  node: JsonString;
  text: OpenText;
  /** A string that differs from event to event, and means nothing to us. */
  varying?: JsonNode;
}

/** What a dialect needs in order to restore one reply. */
export interface Reply {
  /** Restores every complete text below `node`. */
  restore(document: JsonDocument, node: JsonNode | undefined, shape: Shape): void;
  /** Starts a text that arrives in pieces. */
  open(kind: Kind): OpenText;
  /** How much of the restored answer `text` stands for its first `length` units. */
  offset(text: string, length: number, unit: 'character' | 'byte'): number;
  /** Notes an id under which the provider keeps this reply. */
  link(reference: Reference): void;
}

export interface OpenText {
  /** All that was pushed, as the model wrote it. */
  readonly written: string;
  push(delta: string): string;
  /** Returns what was held back. */
  close(): string;
}
