import type { WardgateError } from '../errors.js';

/** One unit of a stream. Joined, the `raw` of all frames and the framing's `close()` are the stream as it came. */
export interface Frame {
  raw: string;
  /** The payload. Comments and blank lines have none. */
  data?: string;
  /** The same frame around another payload. */
  withData(data: string): string;
}

export interface Framing {
  /** How its text becomes bytes, where that is not UTF-8. */
  readonly encoding?: 'latin1';
  /** Why no more frames can be read. */
  readonly fault?: WardgateError | undefined;
  /** The frames that this text completes. */
  push(text: string): Frame[];
  /** How many characters wait for the end of their frame. */
  readonly pending: number;
  /** What is left at the end of the stream, if anything: a last frame without its ending, or a broken one. */
  end(): Frame | undefined;
  /** What must follow such a last frame if more is to be written. */
  readonly frameEnd: string;
  /** A new frame. `name` is used where the framing has event names. */
  encode(data: string, name?: string): string;
  /** What ends a complete stream, after its last frame. */
  close(): string;
}

/** A frame whose payload stands in one piece between two fixed parts. */
export function enclosedFrame(before: string, data: string, after: string): Frame {
  return { raw: before + data + after, data, withData: (other) => before + other + after };
}

export function emptyFrame(raw: string): Frame {
  return { raw, withData: () => raw };
}
