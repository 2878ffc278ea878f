import type { WardgateError } from '../../errors.js';
import type { StreamEvent } from '../dialect.js';

const TYPE_BY_STATUS: Record<number, string> = {
  401: 'AccessDeniedException',
  403: 'AccessDeniedException',
  404: 'ResourceNotFoundException',
  429: 'ThrottlingException',
  503: 'ServiceUnavailableException',
  504: 'ModelTimeoutException',
};

/** The SDKs take `code` for the exception's name, so ours begins the message. */
export function errorBody({ status, code, message }: WardgateError): object {
  const type = TYPE_BY_STATUS[status] ?? (status >= 500 ? 'InternalServerException' : 'ValidationException');
  return { __type: type, message: `${code}: ${message}` };
}

export function errorEvent({ code, message }: WardgateError): StreamEvent {
  return { name: 'modelStreamErrorException', data: { message: `${code}: ${message}` } };
}
