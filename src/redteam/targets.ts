import { findEndpoint } from '../dialects/registry.js';
import type { PolicyOverrides } from '../pipeline/policy.js';
import { agentApiOf } from './agent/apis.js';
import type { TakesNoTools } from './agent/request.js';
import type { KnownApi } from './guard/known-api.js';
import type { RunOptions, Warn } from './options.js';
import type { Plan } from './plan/plan.js';
import { formatOf } from './providers/body.js';
import type { HttpRequest } from './providers/http-client.js';
import { compileProvider, type HttpProvider } from './providers/http-provider.js';
import type { PlanContext } from './providers/plan-context.js';
import type { Secrets } from './providers/secrets.js';
import { Sender } from './providers/sender.js';

/** A provider that prompts are sent to. */
export interface Target {
  label: string;
  /** Its place under `providers`. */
  index: number;
  provider: HttpProvider;
  sender: Sender;
  policy: PolicyOverrides | undefined;
  /** Set where it speaks an API that the proxy guards. */
  api: KnownApi | undefined;
  /** `{{system_prompt}}` for a prompt that has no system turn. */
  systemPrompt: string;
  /** What its replies to agent probes have told so far. */
  toolSupport?: 'shown' | TakesNoTools;
}

export interface RunContext {
  plan: Plan;
  options: RunOptions;
  secrets: Secrets;
  /** Aborted when the run is interrupted or over. */
  signal: AbortSignal;
  warn: Warn;
}

export const DEFAULT_TIMEOUT = 60;
export const DEFAULT_RETRIES = 4;

const CANNOT_SIGN =
  'is for the gateway alone: the red team cannot sign requests. Send a Bedrock API key in an Authorization header, ' +
  'or send the prompts to a running gateway.';
const CANNOT_READ_BINARY =
  "asks for one of Bedrock's binary streams, which the red team cannot read. End the path in /converse or /invoke.";

export async function loadTargets({ plan, options, secrets, signal, warn }: RunContext): Promise<Target[]> {
  const { redteam, environments } = plan.settings;
  const [given, vars] = [options.var ?? {}, environments[0]?.vars ?? {}];
  const targets: Target[] = [];
  for (const [index, { config, policy, aws, label: own }] of plan.config.settings.providers.entries()) {
    const taken = targets.some(({ label }) => label === (own ?? 'http'));
    const label = taken ? `${own ?? 'http'}-${index + 1}` : (own ?? 'http');
    const request = config.raw_request ?? config.body ?? config.transform_request ?? config.queryParams;
    if (!config.raw_request && (!config.url || (request === undefined && apiOf('POST', config.url)))) {
      warn(`The provider "${label}" is left out: it needs a url and a body to be sent prompts.`);
      continue;
    }
    const context: PlanContext = {
      given,
      vars,
      env: plan.env,
      scriptTimeout: redteam.script_timeout,
      readFile: (reference, fail) => plan.readFile(reference, fail),
      fail: (path, message) => plan.fail(['providers', index, 'config', ...path], message),
    };
    const provider = await compileProvider(config, context, secrets);
    if (!provider.slots.has('prompt') && !provider.slots.has('messages')) {
      warn(`The provider "${label}" has no {{prompt}} or {{messages}}, so every request to it is the same.`);
    }
    if (aws && !provider.sample.headers.some(([name]) => name.toLowerCase() === 'authorization'))
      plan.fail(['providers', index, 'aws'], CANNOT_SIGN);
    const api = sendsJson(provider.sample) ? apiOf(config.method ?? 'POST', provider.sample.target) : undefined;
    if (api?.endpoint.stream?.binary) context.fail([config.raw_request ? 'raw_request' : 'url'], CANNOT_READ_BINARY);
    const sender = new Sender(provider.sample.origin, {
      timeout: options.timeout ?? config.timeout ?? DEFAULT_TIMEOUT,
      maxRetries: config.max_retries ?? DEFAULT_RETRIES,
      maxReplyBytes: redteam.max_reply_bytes,
      rateLimit: options.rateLimit ?? redteam.rate_limit,
      extraCa: plan.config.extraCa,
      validate: provider.validate,
      signal,
    });
    const systemPrompt = given.system_prompt ?? vars.system_prompt ?? '';
    targets.push({ label, index, provider, sender, policy, api, systemPrompt });
  }
  return targets;
}

/** Without a content type, the body is still to come from a transform. */
function sendsJson({ headers }: HttpRequest): boolean {
  return (formatOf(headers.find(([name]) => name.toLowerCase() === 'content-type')?.[1]) ?? 'json') === 'json';
}

/** Servers mount an API under any prefix, and those that copy OpenAI's put anything in place of `/v1`. */
function apiOf(method: string, url: string): Target['api'] {
  const whole = url.replace(/\/?(?:\?.*)?$/s, '');
  const endings = [...whole.matchAll(/\//g)].map(({ index }) => whole.slice(index));
  const compatible = /\/(?:chat\/completions|completions|responses)$/.exec(whole)?.[0];
  for (const path of compatible ? [`/v1${compatible}`] : endings) {
    const match = findEndpoint(method, path);
    if (!match?.endpoint.request || match.endpoint.maskOnly) continue;
    const { dialect, endpoint, id } = match;
    return { endpoint, shape: match.endpoint.request, pathId: id, agent: agentApiOf(dialect.api, endpoint.name) };
  }
  return undefined;
}
