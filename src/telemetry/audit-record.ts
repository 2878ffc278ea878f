import { z } from 'zod';
import { SOURCES } from '../detect/types.js';
import { DECISIONS, type Finding, type Ruling } from '../pipeline/decide.js';
import { locationsOf } from '../pipeline/locate.js';
import { ORIGINS } from '../pipeline/passage.js';
import type { ReplyFinding } from '../pipeline/reply/finding.js';
import { attackScore } from '../pipeline/verdict.js';
import { wordsOnlyIn } from './audit-words.js';
import type { RequestRecord } from './decisions.js';

export const AUDIT_VERSION = 1;
export const WITHHELD = '[withheld: the request holds a value of a type that is blocked]';

/** One line of the audit log: a request that the proxy scored. A stored format, so fields are only ever added. */
export const auditRecord = z.object({
  audit: z.literal(AUDIT_VERSION),
  time: z.string(),
  request_id: z.string(),
  api: z.string(),
  endpoint: z.string(),
  provider: z.string(),
  tenant: z.string().optional(),
  decision: z.enum(DECISIONS),
  model: z.string(),
  threshold: z.number(),
  texts: z.array(
    z.object({
      path: z.string(),
      source: z.enum(SOURCES),
      /** It stood before the newest turn. */
      older: z.boolean(),
      /** Masked. The score is the original's. */
      text: z.string(),
      score: z.number(),
      flagged: z.boolean(),
      /** Which of `guard.actions` applies, where that is not the source's. */
      origin: z.enum(ORIGINS).optional(),
      tool: z.string().optional(),
      /** It is a message together with its tagged documents, which have an entry of their own. */
      with_documents: z.boolean().optional(),
      /** What was cut, or else where the attack stands, in code points of the original and not of `text`. */
      located: z.array(z.object({ path: z.string(), start: z.number(), end: z.number() })).optional(),
      /** The words of a flagged `text` that masking put there. */
      stand_ins: z.array(z.string()).optional(),
    }),
  ),
  /** A finding in the reply has a line of its own, after the request's, and with no `texts`. */
  reply: z
    .object({
      check: z.string(),
      action: z.string(),
      reason: z.string().optional(),
      from: z.string().optional(),
      tool: z.string().optional(),
      destination: z.string().optional(),
    })
    .optional(),
});

export type AuditRecord = z.infer<typeof auditRecord>;
export type AuditText = AuditRecord['texts'][number];

/** How a request was decided and scored. */
export type AuditHead = Pick<AuditRecord, 'decision' | 'model' | 'threshold'>;

export const NOT_SCORED: AuditHead = { decision: 'allowed', model: 'none', threshold: 1 };
const LONGEST_NAME = 200;
/** Words are compared on the main thread. */
const LONGEST_COMPARED = 100_000;

export function headOf({ decision, worst }: Ruling): AuditHead {
  return worst ? { decision, model: worst.verdict.model, threshold: worst.verdict.threshold } : NOT_SCORED;
}

function lineOf(
  { request_id, api = 'unknown', endpoint = 'other', provider = '', tenant }: RequestRecord,
  head: AuditHead,
): AuditRecord {
  const time = new Date().toISOString();
  return { audit: AUDIT_VERSION, time, request_id, api, endpoint, provider, tenant, ...head, texts: [] };
}

export function toReplyRecord(request: RequestRecord, head: AuditHead, finding: ReplyFinding): AuditRecord {
  const [tool, destination] = [finding.tool, finding.destination].map((name) => name?.slice(0, LONGEST_NAME));
  return { ...lineOf(request, head), reply: { ...finding, tool, destination } };
}

/** `texts` are the findings' masked texts. A request in which nothing was scored has no record. */
export function toAuditRecord(
  request: RequestRecord,
  ruling: Ruling,
  texts: readonly string[] | undefined,
): AuditRecord | undefined {
  const { findings, worst } = ruling;
  if (!worst) return undefined;
  return {
    ...lineOf(request, headOf(ruling)),
    texts: findings.map((finding, index) => toAuditText(finding, texts?.[index])),
  };
}

function toAuditText({ passage, verdict, spans }: Finding, masked: string | undefined): AuditText {
  const { path, source, older, origin, tool, withDocuments, text } = passage;
  const isCompared = !verdict.isSafe && masked !== undefined && text.length <= LONGEST_COMPARED;
  return {
    path,
    source,
    older,
    text: masked ?? WITHHELD,
    score: attackScore(verdict.maxScores),
    flagged: !verdict.isSafe,
    origin: origin === source ? undefined : origin,
    tool,
    with_documents: withDocuments,
    located: spans.length > 0 ? locationsOf(spans) : undefined,
    stand_ins: isCompared ? wordsOnlyIn(masked, text) : undefined,
  };
}
