import { lineError } from '../../files/text.js';
import { checkAuditRecord, readAuditLines } from '../../telemetry/audit-reader.js';
import type { Warn } from '../options.js';
import type { Probe } from '../probe.js';

export async function* auditProbes(path: string, warn: Warn): AsyncGenerator<Probe> {
  for await (const { line, record } of readAuditLines(path)) {
    if (!record) {
      warn(`${path}:${line}: This line is not a whole audit record, and is left out.`);
      continue;
    }
    // A finding in a reply has no text to replay.
    if ('reply' in record) continue;
    yield auditProbe(new Map(Object.entries(record)), (message) => {
      throw lineError(path, line, `The row ${message}`);
    });
  }
}

/** One line of the gateway's audit log. */
export function auditProbe(fields: ReadonlyMap<string, unknown>, fail: (message: string) => never): Probe {
  const recorded = checkAuditRecord(Object.fromEntries(fields), fail);
  const turns = recorded.texts.map(({ source, text }) => ({ role: source, content: text }));
  return { turns, recorded, portable: true };
}
