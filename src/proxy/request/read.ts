import { findTexts } from '../../content/find-texts.js';
import { WardgateError } from '../../errors.js';
import type { Admitted, Content, Read } from '../exchange.js';
import type { ProxyOptions } from '../proxy.js';
import { hasBody } from './admit.js';

export function emptyContent(bytes: Buffer = Buffer.alloc(0)): Content {
  return { bytes, document: undefined, fields: [], turns: [], media: [], replays: new Map(), flagged: new Map() };
}

/** Reads the body, and finds its texts and whose they are. */
export async function read(
  { req, res, endpoint }: Admitted,
  { intake }: ProxyOptions,
): Promise<Omit<Read, keyof Admitted>> {
  const content = emptyContent(hasBody(req) ? await intake.readBody(req, res) : undefined);
  if (!endpoint) return { content };
  if (!endpoint.request) {
    if (/^(?:\{\})?$/.test(content.bytes.toString('latin1', 0, 3))) return { content };
    throw new WardgateError('invalid_request', 'This path takes no body. Send the request without one.');
  }
  const document = intake.parse(content.bytes);
  const findings = findTexts(document, document.root, endpoint.request, 'user');
  intake.checkLength(findings.fields.map(({ text }) => text));
  return { content: { ...content, ...findings, document } };
}
