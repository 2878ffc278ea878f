import { AuditLog, type AuditSettings } from './audit-log.js';
import { RecentDecisions } from './decisions.js';
import type { Logger } from './logger.js';
import { Metrics } from './metrics.js';

/** Everything that the gateway reports to. It lasts for as long as the process. */
export interface Telemetry {
  logger: Logger;
  metrics: Metrics;
  recent: RecentDecisions;
  auditLog: AuditLog | undefined;
}

export async function openTelemetry(audit: AuditSettings, logger: Logger): Promise<Telemetry> {
  const metrics = new Metrics();
  const auditLog = await AuditLog.open(audit, (message) => {
    metrics.auditErrors.inc();
    logger.error(message);
  });
  return { logger, metrics, recent: new RecentDecisions(), auditLog };
}
