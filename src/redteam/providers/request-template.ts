import type { ProviderSettings } from '../../upstreams/schema.js';
import { type BodyFormat, type BodyTemplate, compileBody, formatOf } from './body.js';
import { compileTemplate, percentEncode, type Render, SAMPLE_VALUES, type TemplateSource } from './template.js';
import { compileTarget, compileUrl } from './url-template.js';

/** A request with its placeholders still open. Structured and raw providers both come to this. */
export interface RequestTemplate {
  origin: string;
  /** Left out where the presence of a body decides. */
  method: string | undefined;
  target: Render;
  headers: [name: string, value: Render][];
  body: BodyTemplate | undefined;
  /** The format that the Content-Type header names. */
  declared: BodyFormat | undefined;
  raw: boolean;
}

type SourceAt = (...path: string[]) => TemplateSource;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const REQUEST_LINE = /^([A-Za-z]+)[ \t]+(\S.*?)(?:[ \t]+HTTP\/[\d.]+)?\s*$/i;

export function structuredTemplate(config: ProviderSettings['config'], at: SourceAt): RequestTemplate {
  const { origin, target, login } = compileUrl(config.url ?? '', at('url'));
  const headers = Object.entries(config.headers ?? {}).map(([name, value]) =>
    compileHeader(name, String(value), at('headers', name)),
  );
  if (login && !headerOf(headers, 'authorization')) {
    headers.push(['Authorization', () => `Basic ${Buffer.from(login).toString('base64')}`]);
  }
  const query = Object.entries(config.queryParams ?? {}).map(([name, value]): Render => {
    const render = compileTemplate(String(value), 'text', at('queryParams', name));
    return (values) => `${percentEncode(name)}=${percentEncode(render(values))}`;
  });
  const joiner = target(SAMPLE_VALUES).includes('?') ? '&' : '?';
  const withQuery: Render = (values) => target(values) + joiner + query.map((pair) => pair(values)).join('&');
  const declared = formatOf(headerOf(headers, 'content-type'));
  const body = config.body === undefined ? undefined : compileBody(config.body, declared, at('body'));
  const { method } = config;
  return { origin, method, target: query.length > 0 ? withQuery : target, headers, body, declared, raw: false };
}

/** Reads a request as a browser's or a proxy's tools copy it. */
export function rawTemplate(text: string, useHttps: boolean, source: TemplateSource): RequestTemplate {
  const [, head = '', rest = ''] = /^\s*(.*?)(?:\r?\n[ \t]*\r?\n(.*))?$/s.exec(text) ?? [];
  const [first = '', ...lines] = head.trimEnd().split(/\r?\n/);
  const [, method = '', written = ''] =
    REQUEST_LINE.exec(first) ?? source.fail('must begin with a request line, such as POST /chat HTTP/1.1.');
  const headers = lines.flatMap((line, index) => {
    const [, name = '', value = ''] =
      /^\s*(:?[^\s:{"]+):[ \t]*(.*?)\s*$/.exec(line) ??
      source.fail(`has no "Name: value" on its line ${index + 2}. A blank line must come before the body.`);
    // HTTP/2 names the host in a pseudo-header, and repeats the request line in the others.
    if (name.startsWith(':')) return name === ':authority' ? [compileHeader('Host', value, source)] : [];
    return [compileHeader(name, value, source)];
  });
  const declared = formatOf(headerOf(headers, 'content-type'));
  // The last line break comes from the file or the YAML block, but multipart bodies need theirs, as CRLF.
  const multipart = /^multipart\//i.test(headerOf(headers, 'content-type') ?? '');
  const content = multipart ? rest.replace(/\r?\n/g, '\r\n') : rest.replace(/(?:\r?\n)+$/, '');
  const body = content.trim() === '' ? undefined : compileBody(content, declared, source);
  const place = /^https?:\/\//i.test(written)
    ? compileUrl(written, source)
    : { origin: originOf(headerOf(headers, 'host'), useHttps, source), target: compileTarget(written, source) };
  if (!place.target(SAMPLE_VALUES).startsWith('/')) source.fail('needs a path that begins with / on its first line.');
  return {
    origin: place.origin,
    target: place.target,
    method: method.toUpperCase(),
    headers,
    body,
    declared,
    raw: true,
  };
}

function originOf(host: string | undefined, useHttps: boolean, source: TemplateSource): string {
  const url = `${useHttps ? 'https' : 'http'}://${host}`;
  if (host && !/[/@]/.test(host) && URL.canParse(url)) return new URL(url).origin;
  return source.fail('needs a Host header that names the target without a scheme, such as Host: localhost:8000.');
}

function compileHeader(name: string, value: string, source: TemplateSource): [string, Render] {
  if (!HEADER_NAME.test(name)) source.fail('has a character that the name of a header cannot hold.');
  const variable = (key: string): string => source.variable(key).trim();
  const render = compileTemplate(value.trim(), 'header', { ...source, variable });
  if (/[^\t -~\xa0-\xff]/.test(render(SAMPLE_VALUES))) source.fail('has a character that a header cannot hold.');
  return [name, render];
}

function headerOf(headers: RequestTemplate['headers'], name: string): string | undefined {
  return headers.find(([written]) => written.toLowerCase() === name)?.[1](SAMPLE_VALUES);
}
