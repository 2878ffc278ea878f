import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import {
  type Attributes,
  type Context,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { isFault, toWardgateError } from '../errors.js';
import type { Stage } from '../pipeline/observer.js';
import type { FinishedRequest } from './decisions.js';
import type { RequestTrace, TracedCall } from './tracing.js';

// OpenTelemetry's GenAI conventions have these names for our endpoints and APIs. Any other keeps its own.
const OPERATIONS: Record<string, string> = {
  messages: 'chat',
  responses: 'chat',
  completions: 'text_completion',
  generate: 'text_completion',
};
const PROVIDERS: Record<string, string> = { azure: 'azure.ai.openai', gemini: 'gcp.gemini' };

const propagator = new W3CTraceContextPropagator();

interface OpenCall {
  span: Span;
  operation: string;
  model: string | undefined;
  answer?: IncomingMessage;
  lastByteAt?: number;
}

/** Attributes are chosen one by one. None is a text, a path, a query, a header or an error's message. */
export class RequestSpans implements RequestTrace {
  readonly traceId: string;
  /** The SDK would round each span's start to a millisecond, which is longer than most stages take. */
  private readonly clockOffset = Date.now() - performance.now();
  private readonly method: string;
  private readonly span: Span;
  private readonly inside: Context;
  private call: OpenCall | undefined;

  constructor(
    private readonly tracer: Tracer,
    { method = 'HTTP', headers }: IncomingMessage,
  ) {
    this.method = method;
    const caller = propagator.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);
    this.span = tracer.startSpan(method, { kind: SpanKind.SERVER, startTime: this.now() }, caller);
    this.inside = trace.setSpan(ROOT_CONTEXT, this.span);
    this.traceId = this.span.spanContext().traceId;
  }

  stageBegan(stage: Stage): (failure?: { error: unknown }) => void {
    const span = this.tracer.startSpan(`wardgate.${stage}`, { startTime: this.now() }, this.inside);
    return (failure) => {
      if (failure) noteError(span, toWardgateError(failure.error).code);
      span.end(this.now());
    };
  }

  forwarding({ api, endpoint = 'other', origin, model }: TracedCall, headers: IncomingHttpHeaders): void {
    const { hostname, port, protocol } = new URL(origin);
    const operation = OPERATIONS[endpoint] ?? endpoint;
    const attributes: Attributes = {
      'gen_ai.operation.name': operation,
      'gen_ai.provider.name': PROVIDERS[api] ?? api,
      'server.address': hostname,
      'server.port': Number(port || (protocol === 'https:' ? 443 : 80)),
    };
    const span = this.tracer.startSpan(
      operation,
      { kind: SpanKind.CLIENT, attributes, startTime: this.now() },
      this.inside,
    );
    this.call = { span, operation, model };
    // It is written again if it came with a valid traceparent, and otherwise belongs to no trace.
    delete headers.tracestate;
    propagator.inject(trace.setSpan(ROOT_CONTEXT, span), headers, defaultTextMapSetter);
  }

  answered(answer: IncomingMessage): void {
    const { call } = this;
    if (!call) return;
    call.answer = answer;
    answer.once('close', () => {
      call.lastByteAt = this.now();
    });
  }

  usedTokens({ input, output }: { input?: number; output?: number }): void {
    this.call?.span.setAttributes({ 'gen_ai.usage.input_tokens': input, 'gen_ai.usage.output_tokens': output });
  }

  end(outcome: FinishedRequest): void {
    const { api, endpoint, status, error } = outcome;
    if (this.call) this.endCall(this.call, error);
    if (api) this.span.updateName(`${this.method} ${api}/${endpoint}`);
    this.span.setAttributes({
      'http.request.method': this.method,
      'http.response.status_code': status,
      'wardgate.request_id': outcome.request_id,
      'wardgate.api': api,
      'wardgate.endpoint': endpoint,
      'wardgate.provider': outcome.provider,
      'wardgate.tenant': outcome.tenant,
      'wardgate.decision': outcome.decision,
      'wardgate.category': outcome.category,
      'wardgate.score': outcome.score,
      'wardgate.masked': outcome.masked,
    });
    if (error) noteError(this.span, error);
    else if (status !== undefined && status >= 500) noteError(this.span, String(status), true);
    this.span.end(this.now());
  }

  private endCall({ span, operation, model, answer, lastByteAt }: OpenCall, error: string | undefined): void {
    const status = answer?.statusCode;
    span.setAttributes({ 'http.response.status_code': status });
    // The caller can write anything there. It is known for a model's name once the upstream has accepted it.
    if (status !== undefined && status < 300 && model !== undefined) {
      span.updateName(`${operation} ${model}`).setAttribute('gen_ai.request.model', model);
    }
    if (status !== undefined && status >= 400) noteError(span, String(status), true);
    else if (error && (error.startsWith('upstream_') || !answer?.complete)) noteError(span, error);
    span.end(lastByteAt ?? this.now());
  }

  private now(): number {
    return this.clockOffset + performance.now();
  }
}

/** A refusal, a block or a client that leaves is named, and does not count as a failure. */
function noteError(span: Span, type: string, failed = isFault(type)): void {
  span.setAttribute('error.type', type);
  if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
}
