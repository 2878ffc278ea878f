import { withDocuments } from '../../content/body.js';
import { member } from '../../content/shape.js';
import { describeRequest } from '../../dialects/describe-request.js';
import { filesNamedIn } from '../../dialects/file-apis.js';
import { WardgateError } from '../../errors.js';
import { extend } from '../../extend.js';
import type { ChainHolder } from '../../pipeline/chains.js';
import type { Policy } from '../../pipeline/combine-policy.js';
import { OVERRIDABLE, type PolicyOverrides, policyOverrides } from '../../pipeline/policy.js';
import type { GuardRequest } from '../../pipeline/request.js';
import { chooseUpstream, speaks } from '../../upstreams/choose.js';
import { credentialsOf } from '../../upstreams/credentials.js';
import type { Upstream } from '../../upstreams/upstreams.js';
import { holdsCredential } from '../../upstreams/upstreams.js';
import { stringOf } from '../../wire/json-nodes.js';
import type { Arrived, Read, Routed } from '../exchange.js';
import { spellOutBlocked } from './after-block.js';
import { answerWithheld, storedCallsOf } from './after-withheld.js';

/** Chooses the upstream and the policy, and puts the request in the pipeline's terms. */
export async function route(exchange: Read): Promise<Routed<GuardRequest>> {
  const { context, snapshot, dialect, named, upstreams, pathModel, body } = exchange;
  const { caller, observer, signal, budget } = context;
  const model =
    pathModel ?? exchange.endpoint?.modelIn?.(body?.document.root) ?? stringOf(member(body?.document.root, 'model'));
  const upstream = (await upstreamOfStored(exchange)) ?? chooseUpstream({ dialect, named, model }, upstreams);
  context.record.provider = upstream.label;
  const policy = policyOf(exchange, upstream);
  const holder = holderOf(exchange, upstream);
  const { read: rewritten, withheld } = await answerWithheld(await spellOutBlocked(exchange, policy, holder), holder);
  const reader = { documents: snapshot.pipeline.documents, limits: snapshot.settings.limits, budget, signal };
  const read = { ...rewritten, body: rewritten.body && (await withDocuments(rewritten.body, reader)) };
  const described = describeRequest(read, holder);
  const files = filesNamedIn(dialect, read.body?.document);
  const stored = described.stored && { ...described.stored, references: [...files, ...described.stored.references] };
  const request = extend(described, {
    stored,
    policy,
    tenant: caller.tenant,
    provider: upstream,
    observer,
    signal,
    budget,
  });
  return extend(read, { upstream, request, storedCalls: storedCallsOf(described.stored, withheld) });
}

function policyOf(exchange: Read, upstream: Upstream): Policy {
  const { pipeline } = exchange.snapshot;
  const keyPolicy = exchange.context.caller.policy;
  const configured = pipeline.configuredPolicy(upstream.policy, keyPolicy);
  const overrides = headerOverrides(exchange, configured);
  return overrides ? pipeline.policyWith(upstream.policy, keyPolicy, overrides) : configured;
}

/** Beside a gateway key, and a provider's credential that the gateway holds, the caller's own is only a placeholder. */
export function holderOf({ req, context }: Arrived, upstream: Upstream): ChainHolder {
  const { keyId, keySlots } = context.caller;
  const own = keyId && holdsCredential(upstream) ? [] : credentialsOf(req.headers, req.url);
  const values = own.filter(({ slot }) => !keySlots.includes(slot)).map(({ value }) => value);
  return { provider: upstream.label, credential: JSON.stringify([keyId, ...new Set(values)]) };
}

/** A path with an id in it names no model, so it goes where the thing was made. */
async function upstreamOfStored(exchange: Read): Promise<Upstream | undefined> {
  const { named, upstreams, dialect, endpoint, pathId } = exchange;
  const { pipeline } = exchange.snapshot;
  const [reference] = named || pathId === undefined ? [] : (endpoint?.references?.(undefined, pathId) ?? []);
  if (!reference) return undefined;
  for (const upstream of upstreams) {
    if (speaks(upstream, dialect) && (await pipeline.chains.has(holderOf(exchange, upstream), reference)))
      return upstream;
  }
  return undefined;
}

function headerOverrides({ req }: Read, policy: Policy): PolicyOverrides | undefined {
  let overrides: PolicyOverrides | undefined;
  for (const name of OVERRIDABLE) {
    const header = `x-wardgate-${name}`;
    const text = req.get(header);
    if (text === undefined) continue;
    if (!policy.header_overrides.includes(name)) {
      throw new WardgateError(
        'invalid_request',
        `${header} is not allowed. The operator can list ${name} in header_overrides.`,
      );
    }
    const parsed = policyOverrides.safeParse({ [name]: name === 'threshold' && text !== '' ? Number(text) : text });
    if (!parsed.success) throw new WardgateError('invalid_request', `${header}: ${parsed.error.issues[0]?.message}.`);
    overrides = { ...overrides, ...parsed.data };
  }
  return overrides;
}
