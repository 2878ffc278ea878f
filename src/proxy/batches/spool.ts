import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WardgateError } from '../../errors.js';
import type { Holding } from '../../fair/shares.js';

const CIPHER = 'aes-256-ctr';
const READ_BYTES = 256 * 1024;

/**
 * Holds a guarded batch until its last line has passed, so that the provider gets all of it or none. The file has no
 * name, and its key is only in memory.
 */
export class Spool {
  size = 0;
  private readonly key = randomBytes(32);
  private readonly iv = randomBytes(16);
  private readonly cipher = createCipheriv(CIPHER, this.key, this.iv);
  private file: FileHandle | undefined;

  constructor(private readonly held: Holding) {}

  async write(text: string): Promise<void> {
    const bytes = this.cipher.update(text, 'utf8');
    this.held.resize(this.size + bytes.length);
    this.size += bytes.length;
    try {
      if (!this.file) {
        const path = join(tmpdir(), `wardgate-${randomBytes(12).toString('hex')}`);
        this.file = await open(path, 'ax+', 0o600);
        await unlink(path);
      }
      await this.file.appendFile(bytes);
    } catch (cause) {
      const message = 'The batch cannot be kept on disk. Check that TMPDIR is writable and has free space.';
      throw new WardgateError('internal_error', message, { cause });
    }
  }

  async *read(): AsyncGenerator<Buffer> {
    const decipher = createDecipheriv(CIPHER, this.key, this.iv);
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    for (let position = 0; position < this.size; ) {
      const { bytesRead = 0 } = (await this.file?.read(buffer, 0, buffer.length, position)) ?? {};
      if (bytesRead === 0) throw new Error('The spool is shorter than what was written to it.');
      position += bytesRead;
      yield decipher.update(buffer.subarray(0, bytesRead));
    }
  }

  async close(): Promise<void> {
    this.held.resize(0);
    await this.file?.close();
  }
}
