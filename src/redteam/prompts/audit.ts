import { isRecord } from '../../config/read-settings.js';
import { formatPath } from '../../config/yaml-file.js';
import { lineError, linesOf, streamText } from '../../files/text.js';
import { AUDIT_VERSION, auditRecord } from '../../telemetry/audit-record.js';
import type { Warn } from '../options.js';
import type { Probe } from '../probe.js';
import { parseJson } from '../providers/body.js';

/** A crash or a full disk leaves half a line in the log, and the gateway writes on after it. */
export async function* auditProbes(path: string, warn: Warn): AsyncGenerator<Probe> {
  let line = 0;
  for await (const text of linesOf(streamText(path))) {
    line++;
    if (text.trim() === '') continue;
    const record = parseJson(text);
    if (!isRecord(record)) {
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
  const version = fields.get('audit');
  if (typeof version === 'number' && version > AUDIT_VERSION) {
    fail(`is from version ${version} of the audit log, and this Wardgate reads version ${AUDIT_VERSION}. Upgrade it.`);
  }
  const { data: recorded, error } = auditRecord.safeParse(Object.fromEntries(fields));
  if (!recorded)
    return fail(`is not a whole audit record: "${formatPath(error.issues[0]?.path ?? [])}" is missing or wrong.`);
  const turns = recorded.texts.map(({ source, text }) => ({ role: source, content: text }));
  return { turns, recorded, portable: true };
}
