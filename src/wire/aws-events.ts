import { crc32 } from 'node:zlib';
import { WardgateError } from '../errors.js';
import { emptyFrame, type Frame, type Framing } from './framing.js';
import { JsonDocument } from './json-document.js';
import { at, stringOf } from './json-nodes.js';

/** The frame's length, that of its headers, and a checksum of the two. */
const PRELUDE = 12;
const CHECKSUM = 4;
/** Above the 24 MiB of payload and 128 KiB of headers that the format allows. */
const LONGEST_FRAME = 25 * 1024 * 1024;
const STRING_HEADER = 7;
/** The length of a header's value, by its type. Bytes and strings state their own. */
const VALUE_LENGTHS = [0, 0, 1, 2, 4, 8, undefined, undefined, 8, 16];

/**
 * AWS's binary event stream, held as text with one character for each byte. An event's data is `{"TYPE": payload}`,
 * as the SDKs show it, and a fault's is `{"type":"error"}`. A name that ends in `Exception` encodes a fault.
 */
export class AwsEventFraming implements Framing {
  readonly encoding = 'latin1';
  readonly frameEnd = '';
  fault: WardgateError | undefined;
  private waiting = '';
  private length: number | undefined;

  get pending(): number {
    return this.waiting.length;
  }

  push(text: string): Frame[] {
    const frames: Frame[] = [];
    this.waiting += text;
    while (!this.fault && this.waiting.length >= (this.length ?? PRELUDE)) {
      const raw = this.waiting.slice(0, this.length ?? PRELUDE);
      const bytes = Buffer.from(raw, 'latin1');
      const end = bytes.length - CHECKSUM;
      if (crc32(bytes.subarray(0, end)) !== bytes.readUInt32BE(end)) this.fail('a wrong checksum');
      else if (this.length === undefined) this.readPrelude(bytes);
      else {
        this.waiting = this.waiting.slice(raw.length);
        this.length = undefined;
        const frame = this.readFrame(raw, bytes);
        if (frame) frames.push(frame);
      }
    }
    return frames;
  }

  /** Half a frame is of no use to anyone. */
  end(): undefined {}

  encode(data: string, name?: string): string {
    if (name?.endsWith('Exception')) return writeFrame('exception', name, data);
    const { type, payload } = this.wrap(data);
    return writeFrame('event', type, payload);
  }

  close(): string {
    return '';
  }

  protected unwrap(type: string, payload: string): string | undefined {
    return `{${JSON.stringify(type)}:${payload}}`;
  }

  protected wrap(data: string): { type: string; payload: string } {
    const colon = data.indexOf('":');
    return { type: data.slice(2, colon), payload: data.slice(colon + 2, -1) };
  }

  private readPrelude(bytes: Buffer): void {
    this.length = bytes.readUInt32BE(0);
    const least = PRELUDE + bytes.readUInt32BE(4) + CHECKSUM;
    if (this.length < least || this.length > LONGEST_FRAME) this.fail('an impossible length');
  }

  private readFrame(raw: string, bytes: Buffer): Frame | undefined {
    const payloadAt = PRELUDE + bytes.readUInt32BE(4);
    const headers = readHeaders(bytes.subarray(PRELUDE, payloadAt));
    if (!headers) return this.fail('broken headers');
    if (headers.get(':message-type') !== 'event') return { ...emptyFrame(raw), data: '{"type":"error"}' };
    const payload = bytes.toString('utf8', payloadAt, bytes.length - CHECKSUM);
    const data = this.unwrap(headers.get(':event-type') ?? '', payload || '{}');
    return { raw, data, withData: (other) => this.encode(other) };
  }

  private fail(what: string): undefined {
    this.fault = new WardgateError('upstream_failed', `The upstream sent an event with ${what}. Try again.`);
  }
}

/** InvokeModel's stream, in which each `chunk` holds one of the model's own events. That event is the data. */
export class AwsChunkFraming extends AwsEventFraming {
  protected override unwrap(type: string, payload: string): string | undefined {
    const bytes = type === 'chunk' ? stringOf(at(JsonDocument.tryParse(payload)?.root, 'bytes')) : undefined;
    return bytes && Buffer.from(bytes, 'base64').toString();
  }

  protected override wrap(data: string): { type: string; payload: string } {
    return { type: 'chunk', payload: `{"bytes":"${Buffer.from(data).toString('base64')}"}` };
  }
}

function readHeaders(bytes: Buffer): Map<string, string> | undefined {
  const headers = new Map<string, string>();
  let position = 0;
  while (position < bytes.length) {
    const typeAt = position + 1 + bytes.readUInt8(position);
    const type = bytes[typeAt] ?? VALUE_LENGTHS.length;
    const fixed = VALUE_LENGTHS[type];
    const valueAt = typeAt + (fixed === undefined ? 3 : 1);
    if (type >= VALUE_LENGTHS.length || valueAt > bytes.length) return undefined;
    const end = valueAt + (fixed ?? bytes.readUInt16BE(typeAt + 1));
    if (type === STRING_HEADER)
      headers.set(bytes.toString('utf8', position + 1, typeAt), bytes.toString('utf8', valueAt, end));
    position = end;
  }
  return position === bytes.length ? headers : undefined;
}

function writeFrame(kind: 'event' | 'exception', type: string, payload: string): string {
  const headers = Object.entries({
    ':message-type': kind,
    [`:${kind}-type`]: type,
    ':content-type': 'application/json',
  })
    .map(
      ([name, value]) =>
        String.fromCharCode(name.length) +
        name +
        String.fromCharCode(STRING_HEADER, value.length >> 8, value.length & 255) +
        value,
    )
    .join('');
  const end = PRELUDE + headers.length + Buffer.byteLength(payload);
  const bytes = Buffer.alloc(end + CHECKSUM);
  bytes.writeUInt32BE(bytes.length, 0);
  bytes.writeUInt32BE(headers.length, 4);
  bytes.writeUInt32BE(crc32(bytes.subarray(0, 8)), 8);
  bytes.write(headers, PRELUDE, 'latin1');
  bytes.write(payload, PRELUDE + headers.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(0, end)), end);
  return bytes.toString('latin1');
}
