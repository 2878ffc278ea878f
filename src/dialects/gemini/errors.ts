import type { WardgateError } from '../../errors.js';

const STATUS_NAMES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

/** Google's `code` is the HTTP status, so ours is the detail's `reason`. */
export function errorBody({ status, code, message }: WardgateError): object {
  const details = [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason: code, domain: 'wardgate' }];
  return { error: { code: status, message, status: STATUS_NAMES[status] ?? 'INVALID_ARGUMENT', details } };
}
