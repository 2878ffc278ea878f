import { createHash } from 'node:crypto';
import { applyAllEdits, readRequestBody } from '../../content/body.js';
import type { Media } from '../../content/content.js';
import { parseBody } from '../../content/limits.js';
import type { Shape } from '../../content/shape.js';
import type { Endpoint } from '../../dialects/dialect.js';
import { fileApiOf } from '../../dialects/file-apis.js';
import { findEndpoint } from '../../dialects/registry.js';
import { WardgateError } from '../../errors.js';
import type { Budget } from '../../fair/budget.js';
import type { Guarded } from '../../pipeline/cut/cut.js';
import type { Decision } from '../../pipeline/decide.js';
import type { GuardRequest } from '../../pipeline/request.js';
import type { Evidence } from '../../telemetry/evidence.js';
import { requestObserver } from '../../telemetry/observer.js';
import type { Upstream } from '../../upstreams/upstreams.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, type JsonNode, type JsonString } from '../../wire/json-nodes.js';
import { route } from '../request/route.js';
import type { FileExchange } from './file-exchange.js';
import { withLineBudget } from './line-work.js';
import type { LineRecord } from './records.js';
import type { Line } from './split.js';

const LONGEST_ID = 512;
const CUSTOM_ID = /"custom_id"\s*:\s*"([^"\\]{1,512})"/;
const DAY_MS = 24 * 60 * 60 * 1000;

export interface GuardedLine {
  place: string;
  upstream: Upstream;
  path: string;
  record: LineRecord;
  /** The line to send, under `record.id`. */
  write(): string;
  decision: Decision;
  masked: number;
  /** The values that pass inside PDFs. */
  unmasked: number;
  media: readonly Media[];
}

/** Guards one line of a batch as a request of its own, and stores what its result will need. */
export function guardLine(exchange: FileExchange, line: Line): Promise<GuardedLine> {
  return withLineBudget(exchange, async (budget) => {
    const { snapshot } = exchange;
    const { limits } = snapshot.settings;
    const logged = { ...exchange.context.record };
    const evidence: Evidence = {};
    const context = { ...exchange.context, budget, observer: requestObserver(snapshot.telemetry, logged, evidence) };
    const document = await parseBody(Buffer.from(line.text), limits, context);
    const { id, requestNode, path, endpoint, shape } = partsOf(exchange, document);
    const source = document.sourceOf(requestNode);
    const bytes = Buffer.from(source);
    const body = await readRequestBody(bytes, shape, limits, context);
    const routed = await route({ ...exchange, context, endpoint, bytes, body });
    const { request, upstream } = routed;
    // The provider keeps a line until it is run, whatever becomes of its reply.
    const stored = request.stored && { ...request.stored, keepsReply: true };
    const result = await snapshot.pipeline.run({ ...request, stored });
    if (result.blocked) {
      const { score, category, located } = logged;
      Object.assign(exchange.context.record, { score, category, located });
      Object.assign(exchange.context.evidence, evidence);
      throw result.blocked;
    }
    const sent = (routed.body && (await applyAllEdits(routed.body, result.edits))) ?? routed.bytes.toString();
    const sentId = await maskId(exchange, id.value, request.policy.preset, budget);
    // Copies, since a slice of a string keeps the whole of it in memory.
    const record: LineRecord = structuredClone({
      id: sentId,
      givenId: sentId === id.value ? undefined : id.value,
      chain: await keepChain(exchange, request, result, [path, source, sent]),
      wantsJson: request.expectedReply?.json || undefined,
      keepsReply: request.stored?.keepsReply || undefined,
    });
    document.replace(requestNode, sent);
    return {
      place: line.place,
      upstream,
      path,
      record,
      write() {
        document.setText(id, record.id);
        return document.toString();
      },
      decision: result.ruling.decision,
      masked: result.replaced?.length ?? 0,
      unmasked: logged.unmasked ?? 0,
      media: request.media,
    };
  });
}

interface LineParts {
  id: JsonString;
  requestNode: JsonNode;
  path: string;
  endpoint: Endpoint;
  shape: Shape;
}

function partsOf({ api }: FileExchange, { root }: JsonDocument): LineParts {
  const { keys, requestKey, pathOf } = api.line;
  const [id, requestNode] = [at(root, 'custom_id'), at(root, requestKey)];
  if (id?.kind !== 'string' || id.value === '' || id.value.length > LONGEST_ID)
    throw new WardgateError('invalid_request', `It needs a custom_id: a string of 1 to ${LONGEST_ID} characters.`);
  if (requestNode?.kind !== 'object')
    throw new WardgateError('invalid_request', `It needs the request, as an object in "${requestKey}".`);
  if (root.kind === 'object' && root.members.some(({ key }) => !keys.includes(key.value)))
    throw new WardgateError(
      'invalid_request',
      `It may have only these members: ${keys.join(', ')}. Remove the others.`,
    );
  const path = pathOf(root);
  const match = findEndpoint('POST', path);
  if (!match?.endpoint.request || match.id !== undefined || fileApiOf(match.dialect) !== api) {
    throw new WardgateError(
      'unsupported_request',
      'Wardgate does not know where the text is in requests to its url, so it cannot guard them. Check the url.',
    );
  }
  return { id, requestNode, path, endpoint: match.endpoint, shape: match.endpoint.request };
}

/** Returns the id of the chain that holds the line's state, unless its result can pass as it is. */
async function keepChain(
  { snapshot }: FileExchange,
  { stored, expectedReply, policy }: GuardRequest,
  { edits, replyGuard }: Guarded,
  texts: readonly string[],
): Promise<string | undefined> {
  const shapesReply = expectedReply && (replyGuard.calls.watches || stored?.references.length);
  if (!stored || !(edits.size > 0 || shapesReply)) return undefined;
  // Named by its content and the day, so that a batch which is mended and sent again does not fill the vault.
  const name = JSON.stringify([Math.floor(Date.now() / DAY_MS), policy.prompt_leak, ...texts]);
  const id = createHash('sha256').update(name).digest('base64url').slice(0, 24);
  const reference = { id, kind: 'reply' } as const;
  if (!(await snapshot.pipeline.chains.has(stored.holder, reference))) {
    replyGuard.link(reference);
    await replyGuard.saved();
  }
  return id;
}

/** People name a line after its subject, with an e-mail address or a card's number. */
async function maskId(exchange: FileExchange, id: string, preset?: string, budget?: Budget): Promise<string> {
  const { snapshot, context } = exchange;
  if (!snapshot.settings.masking.enabled) return id;
  const conversation = snapshot.pipeline.masker.conversation({ scope: context.caller.tenant, preset, budget });
  const [masked] = await conversation.mask([{ text: id }], context.signal);
  return masked?.text ?? id;
}

/** The error with the line's place and custom_id before its message. The id is masked, since errors end up in logs. */
export async function atLine(exchange: FileExchange, { place, text }: Line, error: unknown): Promise<unknown> {
  if (!(error instanceof WardgateError) || error.status >= 429) return error;
  const [, id] = CUSTOM_ID.exec(text) ?? [];
  const shown = id && (await maskId(exchange, id).catch(() => undefined));
  return new WardgateError(error.code, `${place}${shown ? ` (custom_id "${shown}")` : ''}: ${error.message}`);
}
