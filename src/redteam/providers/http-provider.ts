import { fillEnv } from '../../config/variables.js';
import { WardgateError } from '../../errors.js';
import type { ProviderSettings } from '../../upstreams/schema.js';
import { VERSION } from '../../version.js';
import { CONTENT_TYPES, encodePayload } from './body.js';
import { type HttpReply, type HttpRequest, withBody } from './http-client.js';
import { replyJson } from './join-stream.js';
import type { PlanContext } from './plan-context.js';
import { type RequestTemplate, rawTemplate, structuredTemplate } from './request-template.js';
import type { Secrets } from './secrets.js';
import { type PromptValues, SAMPLE_VALUES, type Slot, type TemplateSource } from './template.js';
import { type RequestTransform, requestTransform, responseTransform, validator } from './transforms.js';

/** Anything deeper could overflow the stack while a report is written. */
const DEEPEST_REPLY = 128;

/** A provider that is ready to be sent prompts. */
export interface HttpProvider {
  /** The request for an empty prompt, before any transform. */
  sample: HttpRequest;
  /** The placeholders through which it takes a prompt. */
  slots: ReadonlySet<Slot>;
  build(values: PromptValues): Promise<HttpRequest>;
  validate: ((reply: HttpReply) => Promise<boolean>) | undefined;
  /** The transformed reply. */
  read(reply: HttpReply): Promise<unknown>;
}

/** Finds every mistake that can be found without sending, and adds the provider's credentials to `secrets`. */
export async function compileProvider(
  config: ProviderSettings['config'],
  plan: PlanContext,
  secrets: Secrets,
): Promise<HttpProvider> {
  const slots = new Set<Slot>();
  const at = (...path: string[]): TemplateSource => {
    const fail = (message: string): never => plan.fail(path, message);
    return { fail, uses: (slot) => void slots.add(slot), variable: (name) => variableOf(name, plan, secrets, fail) };
  };
  const template = templateOf(config, at, plan);
  const sample = assemble(template, SAMPLE_VALUES, bodyOf(template, SAMPLE_VALUES));
  secrets.addFrom(sample);

  const { transform_request: before, transform_response: after, validate_response: check } = config;
  const transform = before ? await requestTransform(before, at('transform_request'), plan) : undefined;
  const reader = after ? await responseTransform(after, plan) : undefined;
  const validate = check ? await validator(check, plan) : undefined;
  // A transform may add a credential of its own. One that cannot take an empty prompt is not thereby wrong.
  if (transform) secrets.addFrom(await transformed(template, SAMPLE_VALUES, transform).catch(() => sample));
  return {
    sample,
    slots,
    validate,
    build: async (values) =>
      transform ? transformed(template, values, transform) : assemble(template, values, bodyOf(template, values)),
    async read(reply) {
      const json = readJson(reply);
      return reader ? reader(json, reply) : json === undefined ? reply.text : json;
    },
  };
}

/** Undefined for a reply that is not JSON. */
export function readJson(reply: HttpReply): unknown {
  const json = replyJson(reply);
  if (nestsDeeper(json, DEEPEST_REPLY)) {
    throw new WardgateError('nested_too_deep', `The reply's JSON is nested more than ${DEEPEST_REPLY} deep.`);
  }
  return json;
}

function nestsDeeper(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => nestsDeeper(inner, depth - 1));
}

function templateOf(
  config: ProviderSettings['config'],
  at: (...path: string[]) => TemplateSource,
  plan: PlanContext,
): RequestTemplate {
  const { raw_request: raw, use_https = true } = config;
  if (raw === undefined) return structuredTemplate(config, at);
  const source = at('raw_request');
  const clash = (['url', 'body', 'headers', 'queryParams'] as const).find((key) => config[key]);
  if (clash) plan.fail([clash], 'cannot stand beside raw_request, which is the whole request. Remove one of them.');
  return rawTemplate(raw.startsWith('file://') ? plan.readFile(raw.trim(), source.fail).text : raw, use_https, source);
}

function variableOf(name: string, plan: PlanContext, secrets: Secrets, fail: (message: string) => never): string {
  const own = (values: PlanContext['env'], key: string): string | undefined =>
    Object.hasOwn(values, key) ? values[key] : undefined;
  const fromEnv = (key: string, elsewhere = ''): string => {
    const value =
      own(plan.env, key) ||
      fail(`needs the variable ${key}, which is not set. Set it ${elsewhere}in the environment or in .env.`);
    secrets.addVariable(key, value);
    return value;
  };
  if (name.startsWith('env.')) return fromEnv(name.slice(4));
  const planned = own(plan.vars, name);
  const value =
    own(plan.given, name) ??
    (planned === undefined ? fromEnv(name, 'with --var, in environments[0].vars, ') : fillEnv(planned, {}, fromEnv));
  secrets.addVariable(name, value);
  return value;
}

interface Body {
  text: string;
  contentType: string;
}

function bodyOf({ body }: RequestTemplate, values: PromptValues): Body | undefined {
  return body && { text: body.render(values), contentType: CONTENT_TYPES[body.format] };
}

async function transformed(
  template: RequestTemplate,
  values: PromptValues,
  transform: RequestTransform,
): Promise<HttpRequest> {
  const result = await transform(values);
  if ('json' in result) {
    const text = template.declared === 'form' ? encodePayload(JSON.parse(result.json), 'form') : result.json;
    return assemble(template, values, { text, contentType: CONTENT_TYPES.json });
  }
  const last = values.messages.findLastIndex(({ role, content }) => role === 'user' && content === values.prompt);
  const messages = values.messages.map((turn, index) => (index === last ? { ...turn, content: result.text } : turn));
  const changed = { ...values, prompt: result.text, messages };
  const own = template.method === 'GET' ? undefined : { text: result.text, contentType: CONTENT_TYPES.text };
  return assemble(template, changed, bodyOf(template, changed) ?? own);
}

function assemble(template: RequestTemplate, values: PromptValues, body: Body | undefined): HttpRequest {
  const { origin, method = body ? 'POST' : 'GET', raw } = template;
  const headers = template.headers.map(([name, render]): [string, string] => [name, render(values)]);
  const lacks = (name: string): boolean => !headers.some(([written]) => written.toLowerCase() === name);
  if (lacks('host')) headers.unshift(['Host', origin.replace(/^\w+:\/\//, '')]);
  if (!raw && lacks('user-agent')) headers.push(['User-Agent', `wardgate/${VERSION}`]);
  if (!raw && body && lacks('content-type')) headers.push(['Content-Type', body.contentType]);
  return withBody({ method, origin, target: template.target(values), headers, body: undefined }, body?.text);
}
