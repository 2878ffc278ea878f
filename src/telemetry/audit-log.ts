import { appendFile, mkdir, open, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { WardgateError } from '../errors.js';
import type { AuditRecord } from './audit-record.js';

/** The `audit:` section of the configuration file. */
export const auditSettings = z.strictObject({
  path: z
    .string()
    .min(1)
    .optional()
    .describe('Turns the audit log on.')
    .meta({ examples: ['audit.jsonl'] }),
  max_size_mb: z.number().positive().default(100).describe('The size at which the file is rotated.'),
  keep: z.int().min(1).max(1000).default(5).describe('Rotated files to keep, as PATH.1 (the newest) and so on.'),
});

export type AuditSettings = z.infer<typeof auditSettings>;

/** Appends records to a JSON Lines file, and rotates it by size. One process writes one file. */
export class AuditLog {
  private waiting: string[] = [];
  private written: Promise<void> = Promise.resolve();
  /** A crash or a full disk may have left half a line, which must not spoil the next. */
  private needsCheck = true;

  private constructor(
    private readonly path: string,
    private readonly settings: AuditSettings,
    private readonly onError: (message: string) => void,
  ) {}

  static async open(settings: AuditSettings, onError: (message: string) => void): Promise<AuditLog | undefined> {
    const { path } = settings;
    if (path === undefined) return undefined;
    try {
      await mkdir(dirname(path), { recursive: true });
      await appendFile(path, '', { mode: 0o600 });
    } catch (error) {
      throw new WardgateError('invalid_config', cannotWrite(path, error), { cause: error });
    }
    return new AuditLog(path, settings, onError);
  }

  /** Resolves when the record is in the file, or its loss has been reported. Records that come meanwhile share one write. */
  write(record: AuditRecord): Promise<void> {
    if (this.waiting.push(`${JSON.stringify(record)}\n`) === 1) {
      this.written = this.written.then(() => this.flush());
    }
    return this.written;
  }

  close(): Promise<void> {
    return this.written;
  }

  private async flush(): Promise<void> {
    const lines = this.waiting.join('');
    this.waiting = [];
    try {
      const size = await stat(this.path).then(
        ({ size }) => size,
        () => 0,
      );
      const full = size > 0 && size + Buffer.byteLength(lines) > this.settings.max_size_mb * 1024 * 1024;
      if (full) await this.rotate();
      const broken = this.needsCheck && !full && size > 0 && !(await this.endsLine(size));
      await appendFile(this.path, broken ? `\n${lines}` : lines, { mode: 0o600 });
      this.needsCheck = false;
    } catch (error) {
      this.needsCheck = true;
      this.onError(cannotWrite(this.path, error));
    }
  }

  private async endsLine(size: number): Promise<boolean> {
    const file = await open(this.path);
    const { buffer } = await file.read(Buffer.alloc(1), 0, 1, size - 1).finally(() => file.close());
    return buffer.toString() === '\n';
  }

  private async rotate(): Promise<void> {
    for (let number = this.settings.keep - 1; number > 0; number--) {
      await rename(`${this.path}.${number}`, `${this.path}.${number + 1}`).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ENOENT') throw error;
      });
    }
    await rename(this.path, `${this.path}.1`);
  }
}

function cannotWrite(path: string, error: unknown): string {
  return `Cannot write the audit log ${path} (${(error as NodeJS.ErrnoException).code}). Check audit.path, its permissions and the free space.`;
}
