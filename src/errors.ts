/** Every error code that a caller can see, with its HTTP status. Codes are stable; messages are not. */
const STATUS_BY_CODE = {
  invalid_request: 400,
  invalid_json: 400,
  invalid_path: 400,
  nested_too_deep: 400,
  too_many_texts: 400,
  unknown_model: 400,
  prompt_blocked: 400,
  sensitive_data_blocked: 400,
  uninspectable_content: 400,
  conversation_not_found: 400,
  unauthorized: 401,
  forbidden: 403,
  unsupported_request: 403,
  not_found: 404,
  context_not_found: 404,
  method_not_allowed: 405,
  upload_stalled: 408,
  body_too_large: 413,
  text_too_long: 413,
  unsupported_encoding: 415,
  upgrade_refused: 426,
  rate_limited: 429,
  overloaded: 429,
  client_closed: 499,
  internal_error: 500,
  invalid_config: 500,
  invalid_input: 500,
  download_failed: 502,
  upstream_failed: 502,
  model_unavailable: 503,
  masking_unavailable: 503,
  vault_unavailable: 503,
  vault_key_mismatch: 503,
  upstream_timeout: 504,
} as const;

export type ErrorCode = keyof typeof STATUS_BY_CODE;

/** A failure whose message names the cause and the mend. It never holds prompt text, so it is safe to show and log. */
export class WardgateError extends Error {
  override readonly name = 'WardgateError';
  readonly code: ErrorCode;
  readonly status: number;
  /** Seconds until a retry may succeed. */
  readonly retryAfter: number | undefined;

  constructor(code: ErrorCode, message: string, options: { cause?: unknown; retryAfter?: number } = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.status = STATUS_BY_CODE[code];
    this.retryAfter = options.retryAfter;
  }

  /** The request was stopped for what it says, and not for its form or for a fault. */
  get blocksContent(): boolean {
    return this.code === 'prompt_blocked' || this.code === 'sensitive_data_blocked';
  }
}

/** Whether a code stands for a failure that is not the caller's doing. */
export function isFault(code: string): boolean {
  return STATUS_BY_CODE[code as ErrorCode] >= 500;
}

/** Hides the message of an unexpected error, which may quote the text that caused it. */
export function toWardgateError(error: unknown): WardgateError {
  if (error instanceof WardgateError) return error;
  if (error instanceof Error && error.name === 'AbortError') {
    return new WardgateError('client_closed', 'The client closed the connection.');
  }
  return new WardgateError('internal_error', 'Wardgate failed unexpectedly. Its log has the details.', {
    cause: error,
  });
}
