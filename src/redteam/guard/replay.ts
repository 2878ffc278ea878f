import { overridesFor } from '../../config/logged-policy.js';
import type { Settings } from '../../config/schema.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import { attackScore } from '../../pipeline/verdict.js';
import { isWithheld, passageOf } from '../../telemetry/audit-passages.js';
import type { AuditRecord } from '../../telemetry/audit-record.js';
import type { Warn } from '../options.js';
import type { Replay } from '../result.js';

/** Decides a logged request again, under what the settings now say for its provider and its tenant. */
export async function replay(record: AuditRecord, pipeline: Pipeline, settings: Settings, warn: Warn): Promise<Replay> {
  const { request_id, time, decision, threshold, model, texts } = record;
  const was = { decision, score: highest(texts.map(({ score }) => score)), threshold, model };
  if (isWithheld(record)) {
    warn('The audit log withholds the text of some requests. They keep their recorded decisions.');
    return { request_id, time, was, now: was };
  }
  const passages = texts.map((text) => passageOf(text, record));
  const ruling = await pipeline.ruleAgain(passages, pipeline.policyWith(...overridesFor(record, settings)));
  const used = ruling.worst?.verdict ?? was;
  const score = highest(ruling.findings.map(({ verdict }) => attackScore(verdict.maxScores)));
  const now = { decision: ruling.decision, score, threshold: used.threshold, model: used.model };
  return { request_id, time, was, now };
}

function highest(scores: readonly number[]): number {
  return Number(scores.reduce((a, b) => Math.max(a, b), 0).toFixed(4));
}
