import { isRecord } from '../../config/read-settings.js';
import { WardgateError } from '../../errors.js';
import { compileJsonText } from './body.js';
import type { HttpReply } from './http-client.js';
import type { PlanContext } from './plan-context.js';
import { type Code, loadScript, type Script } from './scripts/script.js';
import { compileTemplate, type PromptValues, type TemplateSource } from './template.js';

type Setting = string | Record<string, unknown>;

/** `json` is the whole payload, as JSON text. */
export type RequestTransform = (values: PromptValues) => Promise<{ json: string } | { text: string }>;
export type ResponseTransform = (json: unknown, reply: HttpReply) => Promise<unknown>;

const STEP = /\.([A-Za-z_$][\w$]*)|\[\s*(?:(-?\d+)|"([^"\\]*)"|'([^'\\]*)')\s*\]/g;
const PATH = new RegExp(`^json(?:${STEP.source})*$`);
/** Valid Python, which would fail only once a reply has come: a placeholder, and a path from an unknown name. */
const PATH_SLIP = new RegExp(`^(?:\\{\\{|(?!(?:text|context|None|True|False)\\b)[A-Za-z_]\\w*(?:${STEP.source})*$)`);

export async function requestTransform(
  setting: Setting,
  source: TemplateSource,
  plan: PlanContext,
): Promise<RequestTransform> {
  if (typeof setting === 'string' && /^\s*(?:file:\/\/|lambda\b[^:\n]*:)/.test(setting)) {
    const script = await scriptOf(setting, 'request', ['transform_request'], plan);
    source.uses('prompt');
    return async ({ prompt }) => {
      const result = await script(prompt);
      if (typeof result === 'string') return { text: result };
      if (typeof result === 'object' && result !== null) return { json: JSON.stringify(result) };
      throw new WardgateError('invalid_input', `transform_request gave ${result}. It must give an object or a string.`);
    };
  }
  const text = typeof setting === 'string' ? setting : JSON.stringify(setting);
  // The template's own look decides, so a prompt that happens to be JSON stays a string.
  const json = /^\s*(?:\[|\{(?!\{)|\{\{\s*messages\b)/.test(text) && compileJsonText(text, source);
  if (json) return async (values) => ({ json: json(values) });
  if (/^\s*\{\s*"/.test(text)) source.fail('begins like JSON, but is not valid JSON.');
  const render = compileTemplate(text, 'text', source);
  // Code or a file's name that is taken for a template would be sent in place of every prompt.
  if (!/\{\{\s*(?:prompt|messages)\b/.test(text)) {
    source.fail('has no {{prompt}}, so it would replace every prompt. Code begins with "lambda prompt:" or "file://".');
  }
  return async (values) => ({ text: render(values) });
}

export async function responseTransform(
  setting: unknown,
  plan: PlanContext,
  path = ['transform_response'],
): Promise<ResponseTransform> {
  if (typeof setting === 'string') {
    const expression = setting.trim();
    if (expression === 'text') return async (_, { text }) => text;
    if (PATH.test(expression)) return pathReader(expression);
    if (PATH_SLIP.test(expression))
      plan.fail(path, 'must start at json, without {{ }}, as in json.choices[0].message.content.');
    const script = await scriptOf(expression, 'response', path, plan);
    return (json, { text, status, headers }) => script(json ?? null, text, { status, headers });
  }
  if (!isRecord(setting) && !Array.isArray(setting)) return async () => setting;
  const fields: [string, ResponseTransform][] = [];
  for (const [key, inner] of Object.entries(setting)) {
    fields.push([key, await responseTransform(inner, plan, [...path, key])]);
  }
  return async (json, reply) => {
    const entries = await Promise.all(fields.map(async ([key, read]) => [key, await read(json, reply)] as const));
    return Array.isArray(setting) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  };
}

export async function validator(
  expression: string,
  plan: PlanContext,
): Promise<(reply: HttpReply) => Promise<boolean>> {
  // The commonest check is not worth the start of Python.
  const only = /^\s*status\s*==\s*(\d+)\s*$/.exec(expression)?.[1];
  if (only) return async ({ status }) => status === Number(only);
  const script = await scriptOf(expression, 'validate', ['validate_response'], plan);
  return async ({ status, headers, text, elapsed }) => Boolean(await script(status, headers, text, elapsed));
}

/** A plain path needs no Python. */
function pathReader(expression: string): ResponseTransform {
  const steps = [...expression.matchAll(STEP)].map((match) => ({
    key: match[2] === undefined ? (match[1] ?? match[3] ?? match[4] ?? '') : Number(match[2]),
    soFar: expression.slice(0, match.index + match[0].length),
  }));
  return async (json) => {
    if (json === undefined) throw new WardgateError('invalid_input', 'transform_response: the reply is not JSON.');
    let value: unknown = json;
    for (const { key, soFar } of steps) {
      if (Array.isArray(value) && typeof key === 'number') value = value.at(key);
      else value = isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
      if (value === undefined)
        throw new WardgateError('invalid_input', `transform_response: the reply has no ${soFar}.`);
    }
    return value;
  };
}

async function scriptOf(setting: string, role: Code['role'], path: string[], plan: PlanContext): Promise<Script> {
  const fail = (message: string): never => plan.fail(path, message);
  const expression = setting.trim();
  let code: Code = { role, expression };
  if (expression.startsWith('file://')) {
    const [, reference = '', name] =
      /^(.+\.(?:py|[cm]?js))(?::(\w+))?$/i.exec(expression) ?? fail('must name a .py, .js or .mjs file.');
    const { path: file, text: source } = plan.readFile(reference, fail);
    code = { role, file, name, source };
  }
  const script = await loadScript(code, plan.scriptTimeout).catch((error: Error) => fail(error.message));
  return (...input) =>
    script(...input).catch((error: WardgateError) => {
      throw new WardgateError(error.code, `${path.join('.')}: ${error.message}`);
    });
}
