import { applyAllEdits } from '../../content/body.js';
import { CallJudge } from '../../dialects/calls/judge.js';
import { askedFraming } from '../../dialects/recognise-stream.js';
import type { Guarded } from '../../pipeline/cut/cut.js';
import type { Outgoing, Routed } from '../exchange.js';
import { upstreamHeaders, upstreamTarget } from '../headers.js';
import { describeCall } from './describe-call.js';

/** Writes the request as the upstream will get it, and lets go of all that was built to guard it. */
export async function prepare(exchange: Routed<Guarded>): Promise<Outgoing> {
  const { req, res, context, snapshot, query, endpoint, upstream, request, storedCalls } = exchange;
  const { budget, signal, trace } = context;
  const traced = trace && (await describeCall(exchange));
  if (budget?.mustGiveWay) await budget.giveWay(signal);
  signal.throwIfAborted();
  const edited = exchange.body && (await applyAllEdits(exchange.body, request.edits));
  const bytes = edited === undefined ? exchange.bytes : Buffer.from(edited);
  const headers = upstreamHeaders(exchange, bytes.length);
  if (traced) trace.forwarding(traced, headers);
  req.url = upstreamTarget(exchange);
  req.headers = headers;
  budget?.keepOnlyStandIns();
  const { replyGuard } = request;
  const wantsJson = Boolean(exchange.body && endpoint?.wantsJson?.(exchange.body.document.root));
  const judge = new CallJudge(replyGuard, wantsJson, storedCalls);
  const url = new URL(`${exchange.path}?${query}`, 'http://gateway');
  const asked = exchange.body && endpoint && askedFraming(endpoint, exchange.body.document.root, url);
  return { req, res, context, snapshot, query, endpoint, upstream, bytes, replyGuard, judge, asked };
}
