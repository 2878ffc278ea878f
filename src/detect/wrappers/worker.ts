import { type Segment, unwrap } from './unwrap.js';

export interface UnwrapTask {
  text: string;
  mostSegments: number;
}

export interface Unwrapped {
  count: number;
  /** Empty where there are too many, since receiving them would stall the main thread. */
  segments: Segment[];
}

export default function unwrapTask({ text, mostSegments }: UnwrapTask): Unwrapped {
  const segments = unwrap(text);
  return { count: segments.length, segments: segments.length > mostSegments ? [] : segments };
}
