import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { WardgateError } from '../errors.js';
import { lineError } from '../files/text.js';
import { checkAuditRecord, readAuditLines } from '../telemetry/audit-reader.js';
import type { AuditRecord } from '../telemetry/audit-record.js';
import { describeFileError } from '../text-file.js';

interface View {
  /** Only this tenant's records are given. */
  tenant?: string;
  onRecord?(): void;
}

/** Audit logs with their rotated files. They are read several times, so that none has to be held in memory. */
export class Logs {
  /** For each file that has them, the lines that are no record. */
  readonly skipped = new Map<string, { count: number; firstLine: number }>();

  private constructor(
    /** The oldest of each log first. */
    readonly files: string[],
    private readonly view: View = {},
  ) {}

  static at(paths: readonly string[]): Logs {
    const byRealPath = new Map(paths.flatMap(withRotated).map((file) => [realPathOf(file), file]));
    return new Logs([...byRealPath.values()]);
  }

  viewed(view: View): Logs {
    return new Logs(this.files, view);
  }

  async *records(): AsyncGenerator<AuditRecord> {
    const { tenant, onRecord } = this.view;
    for (const file of this.files) {
      for await (const record of this.recordsIn(file)) {
        onRecord?.();
        if (tenant === undefined || record.tenant === tenant) yield record;
      }
    }
  }

  private async *recordsIn(file: string): AsyncGenerator<AuditRecord> {
    const skipped = { count: 0, firstLine: 0 };
    let hasRecord = false;
    for await (const { line, record } of readAuditLines(file)) {
      if (!record) {
        skipped.count++;
        skipped.firstLine ||= line;
        continue;
      }
      hasRecord = true;
      yield checkAuditRecord(record, (message) => {
        throw lineError(file, line, `This line ${message}`);
      });
    }
    // One broken line may be all that a crash left.
    if (!hasRecord && skipped.count > 1) {
      const form = 'It must be as the gateway wrote it: a JSON object on each line, in UTF-8, and not compressed.';
      throw new WardgateError('invalid_input', `${file} holds no audit record. ${form}`);
    }
    if (skipped.count > 0) this.skipped.set(file, skipped);
  }
}

function withRotated(path: string): string[] {
  realPathOf(path);
  const prefix = `${basename(path)}.`;
  const numbers = readdirSync(dirname(path))
    .flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []))
    .filter((ending) => /^\d+$/.test(ending))
    .sort((one, other) => Number(other) - Number(one));
  return [...numbers.map((number) => `${path}.${number}`), path];
}

function realPathOf(path: string): string {
  try {
    if (path !== '-' && statSync(path).isFile()) return realpathSync(path);
  } catch (cause) {
    throw new WardgateError('invalid_input', describeFileError(path, cause), { cause });
  }
  throw new WardgateError('invalid_input', `${path} is a folder or a pipe. Name a file, as it is read more than once.`);
}
