import type { IncomingHttpHeaders } from 'node:http';

const LONGEST_ID = 128;
/** W3C Trace Context: version, trace id, parent id and flags. Only a version after 00 may add fields. */
const TRACEPARENT = /^(?!ff|00.{54})[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})[\da-f]{16}-[\da-f]{2}(?:-|$)/;

/** What the log says of the caller's own names for a request. */
export interface CallerIds {
  trace_id: string | undefined;
  caller_request_id: string | undefined;
}

export function callerIdsOf({ traceparent, 'x-request-id': id }: IncomingHttpHeaders): CallerIds {
  return {
    trace_id: typeof traceparent === 'string' ? TRACEPARENT.exec(traceparent)?.[1] : undefined,
    caller_request_id: id
      ? String(id)
          .slice(0, LONGEST_ID)
          .replace(/[^ -~]/g, '?')
      : undefined,
  };
}
