import type { IncomingHttpHeaders } from 'node:http';
import type { Shape } from '../content/shape.js';
import type { WardgateError } from '../errors.js';
import type { Reference } from '../pipeline/chains.js';
import type { OpenText, ReplyGuard } from '../pipeline/reply-guard.js';
import type { FramingName } from '../wire/framings.js';
import type { JsonDocument } from '../wire/json-document.js';
import type { JsonNode, JsonString } from '../wire/json-nodes.js';
import type { AfterWithheld, CallDialect } from './calls/call-dialect.js';

/** One LLM API, with all that is particular to it. */
export interface Dialect {
  /** Its name in the settings, the log and the metrics. */
  api: string;
  /** Its name in traces, where OpenTelemetry's conventions have another. */
  tracedAs?: string;
  endpoints: readonly Endpoint[];
  errorBody(error: WardgateError, requestId: string): unknown;
  /**
   * Whether a request that matches no endpoint is meant for this API. Several APIs share `/v1`, and a key must not go
   * to the wrong vendor. A `weak` claim counts only where no API has a `strong` one.
   */
  claim(request: RequestLine): 'strong' | 'weak' | undefined;
  /** Whether the path's first segment is this API's own, even where a provider has that label. */
  ownsFirstSegment?(request: RequestLine): boolean;
  /** The header in which its SDKs send an API key. */
  credentialHeader: string;
  server: ServerTraits;
}

export interface RequestLine {
  path: string;
  /** Without its question mark. */
  query: string;
  headers: IncomingHttpHeaders;
}

/** What tells a server of an API, and how to address one. */
export interface ServerTraits {
  /** Where requests go when no provider is configured. */
  officialOrigin?: string;
  /** For an API that has an official host in each region. */
  officialHosts?: RegExp;
  /** The official server refuses signed text that its model did not write. Compatible servers do not check. */
  checksSignatures?: boolean;
  /** The end of an endpoint's URL, by which a provider's `url` tells the API. The longest match wins. */
  urlEnding: RegExp;
  /** What a base URL may end in that the API's own paths begin with; `/v1` or `/v1beta` by default. */
  baseUrlEnding?: RegExp;
  /** Compatible servers put anything in place of `/v1`. */
  movableV1?: boolean;
  /** Query parameters that are the caller's choice, and so are not taken from a provider's URL. */
  callerParameters?: readonly string[];
  /** Other APIs that such a server answers, for a request that asks for it by prefix or model. */
  alsoSpeaks?: readonly string[];
}

export interface Endpoint {
  /** For logs and metrics. */
  name: string;
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Matches the whole path. The groups `model` and `id` name the model and a stored thing. */
  path: RegExp;
  /** Operators may have listed this path in `proxy.allow_paths` before it was guarded. If so, it still passes unread. */
  yieldsToAllowPaths?: boolean;
  /** Where its clients expect another API's errors. */
  errorBody?: Dialect['errorBody'];
  /** The model that chooses the provider, where that is not the request's `model` as it stands. */
  modelIn?(request: JsonNode | undefined): string | undefined;
  /** Left out where the request has no body. */
  request?: Shape;
  /** No model acts on this text, so it is masked but not scored. */
  maskOnly?: boolean;
  /** For the red team, which writes messages of its own: whether `system` and `tool` are roles that they may have. */
  roles?: { system: boolean; tool: boolean };
  /** Restores a whole reply. Left out where the reply holds no text. */
  restore?(document: JsonDocument, reply: ReplyGuard): void;
  stream?: StreamDialect;
  /** Left out where the reply cannot hold a call for the client to run. */
  calls?: CallDialect;
  afterWithheld?: AfterWithheld;
  /** Whether the request asks for an answer in JSON. */
  wantsJson?(request: JsonNode): boolean;
  /** The stored state that the request builds on. `id` is the path's. */
  references?(request: JsonNode | undefined, id: string | undefined): Reference[];
  /** Whether the provider keeps the reply for later requests. */
  stores?(request: JsonNode): boolean;
  /** Token counts in a whole reply or an event. */
  usage?(reply: JsonNode): { input?: number; output?: number };
  /** Writes a reply of the gateway's own: the echo upstream's, or the answer to a blocked request. */
  writeAnswer?(answer: OwnAnswer, request: JsonNode, url: URL): OwnReply;
  /** Whether a block must be an error, because the conversation could not go on from an answer of ours. */
  blockNeedsError?(request: JsonNode): boolean;
  afterBlock?: AfterBlock;
}

export interface StreamEvent {
  name?: string;
  data: unknown;
}

export interface OwnAnswer {
  /** The API's prefixes go before it. */
  id: string;
  /** The text, as the deltas of a stream. */
  pieces: readonly string[];
}

/** How the id of an answer to a blocked request begins. */
export const BLOCK_ID_MARK = 'wardgate';

/** For an API whose requests name earlier replies by id. The provider knows nothing of our `answer` to a block. */
export interface AfterBlock {
  /** What to keep of a blocked request, for a later one that goes on from it. */
  keep(request: JsonDocument, answer: string): string;
  /** The id of our answer that a request goes on from. */
  continuedId(request: JsonNode): string | undefined;
  /** Puts the messages that our ids stand for in their place. */
  rewrite(request: JsonDocument, answer: string, kept: string | undefined): void;
}

export type OwnReply = { body: object } | { events: StreamEvent[]; framing: FramingName; last?: string };

export interface StreamDialect {
  reader(reply: ReplyGuard): StreamReader;
  errorEvent(error: WardgateError): StreamEvent;
  /** A reply of type `application/json` is an array that is written gradually. */
  jsonArray?: boolean;
  /** Its streams are binary, in this framing. */
  binary?: FramingName;
  /** Some clients ignore the error event, so the connection is broken after it. */
  breakOnError?: boolean;
  /** The query parameter that asks for the events after a sequence number, and the event's field that holds it. */
  resume?: { parameter: string; field: string };
}

export interface StreamReader {
  /** Restores one event in place. Returns the events that must go before it. */
  read(event: JsonDocument): StreamEvent[];
  /** Whether the event just read must wait. The reader then adds it before a later one. */
  defers?(event: JsonDocument): boolean;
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
