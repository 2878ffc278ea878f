import { compileTemplate, percentEncode, type Render, SAMPLE_VALUES, type TemplateSource } from './template.js';

export const CONTENT_TYPES = {
  json: 'application/json',
  form: 'application/x-www-form-urlencoded',
  text: 'text/plain; charset=utf-8',
};

export type BodyFormat = keyof typeof CONTENT_TYPES;

export interface BodyTemplate {
  format: BodyFormat;
  render: Render;
}

export function formatOf(contentType: string | undefined): BodyFormat | undefined {
  if (contentType === undefined) return undefined;
  return /json/i.test(contentType) ? 'json' : /x-www-form-urlencoded/i.test(contentType) ? 'form' : 'text';
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `declared` is the format that the Content-Type header names. Without one, the body's own look decides. */
export function compileBody(body: unknown, declared: BodyFormat | undefined, source: TemplateSource): BodyTemplate {
  if (typeof body !== 'string') {
    const render = compileTemplate(JSON.stringify(body), 'json', source);
    if (declared !== 'form') return { format: 'json', render };
    return { format: 'form', render: (values) => encodePayload(JSON.parse(render(values)), 'form') };
  }
  const json = compileJsonText(body, source);
  if (declared === 'json' && !json) source.fail('is not valid JSON, which its Content-Type says it is.');
  // Some servers want JSON under another type, to spare a browser its preflight request.
  if (json && (declared === 'json' || /^\s*(?:\[|\{(?!\{))/.test(body))) return { format: 'json', render: json };
  const format = declared ?? (/^[\w.%[\]-]+=(?:\S|\{\{.*?\}\})*\s*$/.test(body) ? 'form' : 'text');
  return { format, render: compileTemplate(format === 'form' ? body.trim() : body, format, source) };
}

/** Undefined unless the template gives valid JSON. */
export function compileJsonText(text: string, source: TemplateSource): Render | undefined {
  const render = compileTemplate(text, 'json', source);
  return parseJson(render(SAMPLE_VALUES)) === undefined ? undefined : render;
}

export function encodePayload(payload: unknown, format: BodyFormat | undefined): string {
  if (format !== 'form') return JSON.stringify(payload);
  const pair = (name: string, value: unknown): string =>
    `${percentEncode(name)}=${percentEncode(typeof value === 'string' ? value : JSON.stringify(value))}`;
  return Object.entries(payload as object)
    .map(([name, value]) => pair(name, value))
    .join('&');
}
