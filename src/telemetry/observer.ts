import type { Mapping } from '../mask/types.js';
import { groundsOf, type Ruling } from '../pipeline/decide.js';
import { formatLocation } from '../pipeline/locate.js';
import type { Observer, Stage } from '../pipeline/observer.js';
import { attackScore, shownScore } from '../pipeline/verdict.js';
import { headOf, NOT_SCORED, toAuditRecord, toReplyRecord } from './audit-record.js';
import type { RequestRecord } from './decisions.js';
import { type Evidence, evidenceOf, shortName } from './evidence.js';
import { type CutLabels, type Metrics, secondsSince } from './metrics.js';
import type { Telemetry } from './telemetry.js';
import type { RequestTrace } from './tracing.js';

/** The `stage` label of `stage_duration_seconds`. Dashboards depend on these values. A stage without one is not timed. */
const STAGE_LABELS: Record<Stage, string | undefined> = {
  read: 'read',
  route: 'route',
  recall: 'recall',
  score: 'classify',
  decide: undefined,
  mask: 'mask',
  cut: 'cut',
};

/** Further findings in one reply are only counted. */
const MOST_REPLY_FINDINGS = 20;

/** Counts the models' work alone, for texts that are no request's traffic. */
export function scoringObserver(metrics: Metrics): Observer {
  return {
    scored: (verdict, source) => metrics.scores.observe({ source }, attackScore(verdict.maxScores)),
    fellBack: (model) => metrics.fallbacks.inc({ model }),
  };
}

/**
 * Reports one request to the metrics, the audit log and its trace. It fills in the record that is logged at the
 * request's end, and the evidence that the console shows.
 */
export function requestObserver(
  { metrics, auditLog }: Telemetry,
  record: RequestRecord,
  evidence: Evidence,
  trace?: RequestTrace,
): Observer {
  let head = NOT_SCORED;
  let cuts: CutLabels[] | undefined;
  const { scored, fellBack } = scoringObserver(metrics);
  return {
    fellBack,
    scored(verdict, source) {
      scored?.(verdict, source);
      evidence.model = verdict.model;
      evidence.threshold = verdict.threshold;
    },
    stageBegan(stage) {
      const label = STAGE_LABELS[stage];
      const start = performance.now();
      const endSpan = trace?.stageBegan(stage);
      return (failure) => {
        endSpan?.(failure);
        if (label && !failure) metrics.stageSeconds.observe({ stage: label }, secondsSince(start));
        // Not before, since masking may still block the request.
        if (stage === 'cut' && !failure) for (const labels of cuts ?? []) metrics.cuts.inc(labels);
      };
    },
    uninspected(counts, action) {
      for (const [type, count] of counts) metrics.uninspected.inc({ type, action }, count);
      if (action === 'pass') evidence.uninspected = Object.fromEntries(counts);
    },
    decided(ruling) {
      const { worst } = ruling;
      head = headOf(ruling);
      if (!worst) return;
      record.score = shownScore(worst.verdict);
      record.category = worst.verdict.category;
      if (worst.action === 'pass') return;
      record.located = groundsOf(ruling).map(formatLocation);
      Object.assign(evidence, evidenceOf(ruling));
      cuts = cutsOf(ruling);
    },
    audit:
      auditLog &&
      (async (ruling, texts) => {
        if (ruling.decision !== 'allowed') Object.assign(evidence, evidenceOf(ruling, texts));
        const line = toAuditRecord(record, ruling, texts);
        if (line) await auditLog.write(line);
      }),
    masked(replaced) {
      countByType(metrics.masked, replaced);
      record.masked = replaced.length;
    },
    unmasked(values) {
      const counts = countByType(metrics.unmasked, values);
      if (counts.size > 0) evidence.inPdfs = Object.fromEntries(counts);
      record.unmasked = values.length;
    },
    foundInReply(finding) {
      const { check, action, reason, from } = finding;
      metrics.replyFindings.inc({ check, action });
      record.reply ??= [];
      if (record.reply.length >= MOST_REPLY_FINDINGS) return;
      record.reply.push({ check, action, reason, from });
      const named = auditLog && { tool: shortName(finding.tool), destination: shortName(finding.destination) };
      evidence.reply = [...(evidence.reply ?? []), { check, action, reason, from, ...named }];
      void auditLog?.write(toReplyRecord(record, head, finding));
    },
  };
}

function cutsOf({ findings }: Ruling): CutLabels[] {
  const cut = findings.filter(({ action }) => action === 'replace');
  return cut.map(({ passage }) => ({ source: passage.origin, turn: passage.older ? 'older' : 'newest' }));
}

function countByType(counter: Metrics['masked'], values: readonly Mapping[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { type } of values) counts.set(type, (counts.get(type) ?? 0) + 1);
  for (const [type, count] of counts) counter.inc({ type }, count);
  return counts;
}
