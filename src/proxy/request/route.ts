import { member } from '../../content/shape.js';
import type { Api } from '../../dialects/dialect.js';
import { WardgateError } from '../../errors.js';
import { ownerOf } from '../../pipeline/chains.js';
import {
  combinePolicy,
  OVERRIDABLE,
  type Policy,
  type PolicyOverrides,
  policyOverrides,
} from '../../pipeline/policy.js';
import type { Upstream } from '../../upstreams/upstreams.js';
import { matchesPattern } from '../../wildcard.js';
import { stringOf } from '../../wire/json-nodes.js';
import type { Read, Routed } from '../exchange.js';
import type { ProxyParts } from '../proxy.js';

/** Chooses the upstream, from the operator's list alone, and the policy. */
export async function route(exchange: Read, parts: ProxyParts): Promise<Omit<Routed, keyof Read>> {
  const { services, upstreams } = parts;
  const upstream = (await holderOfStored(exchange, parts)) ?? chooseUpstream(exchange, upstreams);
  exchange.context.record.provider = upstream.label;
  const policy = combinePolicy(services.settings.guard, upstream.policy, exchange.context.caller.policy);
  return { upstream, policy: { ...policy, ...headerOverrides(exchange, policy) } };
}

/** Ollama also serves the paths of OpenAI and Anthropic, for a request that asks for it by prefix or model. */
function speaks(upstream: Upstream, api: Api): boolean {
  return upstream.api === api || (upstream.api === 'ollama' && (api === 'openai' || api === 'anthropic'));
}

/** A path with an id in it names no model, so it goes where the thing was made. */
async function holderOfStored(exchange: Read, { upstreams, chains }: ProxyParts): Promise<Upstream | undefined> {
  const { named, dialect, endpoint, pathId } = exchange;
  const [reference] = named || pathId === undefined ? [] : (endpoint?.references?.(undefined, pathId) ?? []);
  if (!reference) return undefined;
  for (const upstream of upstreams) {
    if (speaks(upstream, dialect.api) && (await chains.has(ownerOf(exchange, upstream), reference))) return upstream;
  }
  return undefined;
}

function chooseUpstream({ named, dialect, content, pathModel }: Read, upstreams: readonly Upstream[]): Upstream {
  const { api } = dialect;
  const model = pathModel ?? stringOf(member(content.document?.root, 'model'));
  const able = (named ? [named] : upstreams).filter((upstream) => speaks(upstream, api));
  const native = able.filter((upstream) => named || upstream.api === api);
  const open = native.filter(({ models }) => !models);
  const upstream =
    model === undefined
      ? (open[0] ?? native[0])
      : (able.find(({ models }) => models?.some((pattern) => matchesPattern(pattern, model))) ??
        open.find(({ exampleModel }) => exampleModel === model) ??
        open[0]);
  if (upstream) return upstream;
  const message =
    native.length > 0
      ? "No provider serves this model. Add it to a provider's models."
      : `No provider speaks the ${api} API here. Add one under providers, or check the base URL.`;
  throw new WardgateError('not_found', message);
}

function headerOverrides({ req }: Read, policy: Policy): PolicyOverrides {
  const overrides: PolicyOverrides = {};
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
    Object.assign(overrides, parsed.data);
  }
  return overrides;
}
