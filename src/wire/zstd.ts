import { setImmediate } from 'node:timers/promises';
import { WardgateError } from '../errors.js';

const FRAME = 0xfd2fb528;
const SKIPPABLE_FRAME = 0x184d2a5;
/** The most that HTTP allows (RFC 9659). The decoder allocates whatever a frame asks for. */
const LARGEST_WINDOW = 8 * 1024 * 1024;
const LARGEST_BLOCK = 128 * 1024;
/** The decoder moves its whole window for each block, however small, so their number is held to the output's size. */
const BLOCKS = { free: 1000, bytesForEach: 1024 };

/**
 * Inflates zstd, which Node 20 cannot. The decoder has no limits and never pauses, so it is fed one block at a time,
 * by the frame format of RFC 8878.
 */
export async function* inflateZstd(source: AsyncIterable<Buffer>): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import('fzstd');
  const input = new ByteReader(source);
  let blocksLeft = BLOCKS.free;
  const countBlock = (): void => {
    if (--blocksLeft < 0) throw unreadable('is cut into too many small blocks. Compress it in one piece');
  };
  while (await input.has(1)) {
    const magic = await input.take(4);
    if (magic.readUInt32LE() >>> 4 === SKIPPABLE_FRAME) {
      countBlock();
      await input.take((await input.take(4)).readUInt32LE());
      continue;
    }
    if (magic.readUInt32LE() !== FRAME) throw new Error('Not a zstd frame.');
    const { header, checksumBytes } = await readFrameHeader(input);
    const output: Uint8Array[] = [];
    const decoder = new Decompress((bytes) => output.push(bytes));
    let before = [magic, header];
    for (let isLast = false; !isLast; before = []) {
      countBlock();
      const head = await input.take(3);
      const bits = head.readUIntLE(0, 3);
      const isOneByteRepeated = ((bits >> 1) & 3) === 1;
      isLast = (bits & 1) === 1;
      if (bits >> 3 > LARGEST_BLOCK) throw new Error('A zstd block is too large.');
      const block = await input.take((isOneByteRepeated ? 1 : bits >> 3) + (isLast ? checksumBytes : 0));
      decoder.push(Buffer.concat([...before, head, block]), isLast);
      for (const bytes of output.splice(0)) {
        blocksLeft += bytes.length / BLOCKS.bytesForEach;
        if (bytes.length > 0) yield bytes;
      }
      await setImmediate();
    }
  }
}

async function readFrameHeader(input: ByteReader): Promise<{ header: Buffer; checksumBytes: number }> {
  const descriptor = await input.take(1);
  const flags = descriptor.readUInt8();
  const isOneSegment = (flags & 0x20) !== 0;
  const window = await input.take(isOneSegment ? 0 : 1);
  const dictionary = await input.take((1 << (flags & 3)) >> 1);
  const size = await input.take(flags >> 6 ? 1 << (flags >> 6) : Number(isOneSegment));
  const windowBytes = isOneSegment
    ? size.reduceRight((sum, byte) => sum * 256 + byte, 0)
    : 2 ** (10 + (window.readUInt8() >> 3)) * (1 + (window.readUInt8() & 7) / 8);
  if (windowBytes > LARGEST_WINDOW) throw unreadable('needs a window over 8 MiB. Compress it at level 19 or below');
  return { header: Buffer.concat([descriptor, window, dictionary, size]), checksumBytes: flags & 4 ? 4 : 0 };
}

function unreadable(problem: string): WardgateError {
  return new WardgateError('unsupported_encoding', `The zstd body ${problem}.`);
}

class ByteReader {
  private readonly chunks: AsyncIterator<Buffer>;
  private held: Buffer = Buffer.alloc(0);

  constructor(source: AsyncIterable<Buffer>) {
    this.chunks = source[Symbol.asyncIterator]();
  }

  async has(count: number): Promise<boolean> {
    const pieces = [this.held];
    for (let length = this.held.length; length < count; ) {
      const { done, value } = await this.chunks.next();
      if (done) return false;
      pieces.push(value);
      length += value.length;
    }
    if (pieces.length > 1) this.held = Buffer.concat(pieces);
    return true;
  }

  async take(count: number): Promise<Buffer> {
    if (count > 2 * LARGEST_BLOCK || !(await this.has(count))) throw new Error('The zstd stream is broken.');
    const taken = this.held.subarray(0, count);
    this.held = this.held.subarray(count);
    return taken;
  }
}
