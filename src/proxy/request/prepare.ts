import { applyAllEdits } from '../../content/body.js';
import { CallJudge } from '../../dialects/calls/judge.js';
import { askedFraming } from '../../dialects/recognise-stream.js';
import { WardgateError } from '../../errors.js';
import type { Guarded } from '../../pipeline/cut/cut.js';
import { isSigned } from '../../upstreams/credentials.js';
import { holdsCredential } from '../../upstreams/upstreams.js';
import type { Outgoing, Routed } from '../exchange.js';
import { upstreamHeaders, upstreamTarget } from '../headers.js';
import { describeCall } from './describe-call.js';

/** Writes the request as the upstream will get it, and lets go of all that was built to guard it. */
export async function prepare(exchange: Routed<Guarded>): Promise<Outgoing> {
  const { req, res, context, snapshot, query, endpoint, upstream, request, storedCalls } = exchange;
  const { budget, signal, trace } = context;
  refuseVoidSignature(exchange);
  const traced = trace && (await describeCall(exchange));
  if (budget?.mustGiveWay) await budget.giveWay(signal);
  signal.throwIfAborted();
  const edited = exchange.body && (await applyAllEdits(exchange.body, request.edits));
  const bytes = edited === undefined ? exchange.bytes : Buffer.from(edited);
  const headers = upstreamHeaders(exchange, bytes.length);
  if (traced) trace.forwarding(traced, headers);
  req.url = upstreamTarget(exchange);
  req.headers = {
    ...headers,
    ...(upstream.signer && (await upstream.signer.sign(req.method, req.url, headers, bytes))),
  };
  budget?.keepOnlyStandIns();
  const { replyGuard } = request;
  const wantsJson = Boolean(exchange.body && endpoint?.wantsJson?.(exchange.body.document.root));
  const judge = new CallJudge(replyGuard, wantsJson, storedCalls);
  const url = new URL(`${exchange.path}?${query}`, 'http://gateway');
  const asked = exchange.body && endpoint && askedFraming(endpoint, exchange.body.document.root, url);
  return { req, res, context, snapshot, query, endpoint, upstream, bytes, replyGuard, judge, asked };
}

/** A caller's AWS signature covers the gateway's host and the unmasked body, so no upstream would accept it. */
function refuseVoidSignature({ req, endpoint, upstream, snapshot }: Routed<unknown>): void {
  if (!endpoint || !isSigned(req.headers) || holdsCredential(upstream) || snapshot.settings.proxy.upstream === 'echo')
    return;
  throw new WardgateError(
    'forbidden',
    `Masking voids an AWS signature, and the gateway has no credentials to sign for "${upstream.label}". Use a ` +
      'Bedrock API key (AWS_BEARER_TOKEN_BEDROCK), or give the provider aws settings.',
  );
}
