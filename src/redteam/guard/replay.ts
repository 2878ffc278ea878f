import type { Settings } from '../../config/schema.js';
import { combinePolicy } from '../../pipeline/policy.js';
import { screen } from '../../pipeline/score.js';
import type { Scorer } from '../../pipeline/scorer.js';
import type { AuditRecord } from '../../telemetry/audit-record.js';
import type { Warn } from '../options.js';
import type { Replay } from '../result.js';
import { decisionOf, highest } from './decision.js';

/** Decides a logged request again, under what the settings now say for its provider and its tenant. */
export async function replay(record: AuditRecord, guard: Scorer, settings: Settings, warn: Warn): Promise<Replay> {
  const { request_id, time, decision, threshold, model, texts } = record;
  const was = { decision, score: highest(texts.map(({ score }) => score)), threshold, model };
  if (texts.some(({ text }) => text.startsWith('[withheld:'))) {
    warn('The audit log withholds the text of some requests. They keep their recorded decisions.');
    return { request_id, time, was, now: was };
  }
  // The gateway calls a provider without a label by its API.
  const provider =
    settings.providers.find(({ label }) => label === record.provider) ??
    settings.providers.find(
      ({ label, api, config }) => !label && (api ?? config.api ?? record.api) === record.provider,
    );
  const key = settings.access.keys.find(({ name }) => name === record.tenant);
  const screened = await screen(guard, texts, combinePolicy(settings.guard, provider?.policy, key?.policy));
  const used = screened[0]?.verdict ?? was;
  return { request_id, time, was, now: { ...decisionOf(screened), threshold: used.threshold, model: used.model } };
}
