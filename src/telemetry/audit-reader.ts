import { createReadStream } from 'node:fs';
import { WardgateError } from '../errors.js';
import { linesOf } from '../files/text.js';
import { describeFileError } from '../text-file.js';
import { AUDIT_VERSION, type AuditRecord, auditRecord } from './audit-record.js';

/**
 * Streams a log's lines, with no `record` for one that is not a JSON object. A crash or a full disk leaves half a line,
 * perhaps in the middle of a character, and the gateway writes on after it. So bad bytes are no error here.
 */
export async function* readAuditLines(path: string): AsyncGenerator<{ line: number; record?: object }> {
  let line = 0;
  try {
    for await (const text of linesOf(createReadStream(path, 'utf8'))) {
      line++;
      if (text.trim() !== '') yield { line, record: parseObject(text.trim()) };
    }
  } catch (cause) {
    throw new WardgateError('invalid_input', describeFileError(path, cause), { cause });
  }
}

function parseObject(text: string): object | undefined {
  try {
    return text.startsWith('{') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** `fail` is given the rest of a sentence about the record. */
export function checkAuditRecord(record: { audit?: unknown }, fail: (message: string) => never): AuditRecord {
  const version = record.audit;
  if (typeof version === 'number' && version > AUDIT_VERSION) {
    fail(`is from version ${version} of the audit log, and this Wardgate reads version ${AUDIT_VERSION}. Upgrade it.`);
  }
  const { data, error } = auditRecord.safeParse(record);
  return data ?? fail(`is not a whole audit record: "${error.issues[0]?.path.join('.')}" is missing or wrong.`);
}
