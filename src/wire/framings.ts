import { AwsChunkFraming, AwsEventFraming } from './aws-events.js';
import { JsonArrayFraming } from './json-array.js';
import { NdjsonFraming } from './ndjson.js';
import { SseFraming } from './sse.js';

/** Each way to frame a stream, with its proper content type. */
export const FRAMINGS = {
  sse: { type: 'text/event-stream', Framing: SseFraming },
  ndjson: { type: 'application/x-ndjson', Framing: NdjsonFraming },
  array: { type: 'application/json', Framing: JsonArrayFraming },
  aws_events: { type: 'application/vnd.amazon.eventstream', Framing: AwsEventFraming },
  aws_chunks: { type: 'application/vnd.amazon.eventstream', Framing: AwsChunkFraming },
};

export type FramingName = keyof typeof FRAMINGS;
