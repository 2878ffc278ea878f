import type { Passage } from '../pipeline/passage.js';
import { type AuditRecord, type AuditText, WITHHELD } from './audit-record.js';

/** A logged text, as the pipeline scores it. Its place in the request is not known any more. */
export function passageOf(logged: AuditText, record: AuditRecord): Passage {
  const { origin = logged.source, with_documents: withDocuments } = logged;
  return { ...logged, origin, withDocuments, tagged: isTagged(logged, record), spans: [] };
}

/** Whether the text stood between document tags. */
export function isTagged({ source, origin, path }: AuditText, { texts }: AuditRecord): boolean {
  return source === 'document' && !origin && texts.some((other) => other.with_documents && other.path === path);
}

export function isWithheld({ texts }: AuditRecord): boolean {
  return texts.some(({ text }) => text === WITHHELD);
}
