import type { Services } from '../app/resources.js';
import type { Field } from '../content/find-texts.js';
import { WardgateError } from '../errors.js';
import { maskFields } from '../pipeline/mask-fields.js';
import type { RequestPassage } from '../pipeline/passages.js';
import type { Screened } from '../pipeline/score.js';
import { attackScore } from '../pipeline/verdict.js';
import { AUDIT_VERSION, type AuditRecord } from '../telemetry/audit-record.js';
import type { Routed } from './exchange.js';

const WITHHELD = '[withheld: the request holds a value of a type that is blocked]';

/** Writes the texts that were scored, masked, to the audit log. */
export async function audit(
  exchange: Routed,
  services: Services,
  results: readonly Screened<RequestPassage>[],
  decision: AuditRecord['decision'],
): Promise<void> {
  const { context, upstream, dialect, endpoint } = exchange;
  const [first] = results;
  if (!services.audit || !first) return;
  const masked = await maskedTexts(exchange, services);
  await services.audit.write({
    audit: AUDIT_VERSION,
    time: new Date().toISOString(),
    request_id: context.record.request_id,
    api: dialect.api,
    endpoint: endpoint?.name ?? 'other',
    provider: upstream.label,
    tenant: context.record.tenant,
    decision,
    model: first.verdict.model,
    threshold: first.verdict.threshold,
    texts: results.map(({ passage: { path, source, older, fields }, verdict }) => ({
      path,
      source,
      older,
      text: masked ? fields.map((field) => masked.get(field)).join('\n') : WITHHELD,
      score: attackScore(verdict.maxScores),
      flagged: !verdict.isSafe,
    })),
  });
}

/** Masks on its own, since a blocked request never reaches the masking stage, and that stage may be off. */
async function maskedTexts(
  { content, context, policy }: Routed,
  { masker }: Services,
): Promise<Map<Field, string> | undefined> {
  const conversation = masker.conversation({ scope: context.caller.tenant, preset: policy.preset });
  try {
    return (await maskFields(content.fields, new Map(), conversation, context.signal)).texts;
  } catch (error) {
    if (error instanceof WardgateError && error.code === 'sensitive_data_blocked') return undefined;
    throw error;
  }
}
