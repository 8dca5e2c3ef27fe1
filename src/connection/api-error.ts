import { NetworkError } from './transport.ts';

export type Status = {
  kind?: string;
  code?: number;
  reason?: string;
  message?: string;
  details?: { retryAfterSeconds?: number };
};

/** The server, or a proxy before it, answered with something other than success. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: number;
  /** The `Status` object's reason; undefined where the body was something else. */
  readonly reason: string | undefined;
  readonly retryAfterMs: number;
  /** Whether the same call may well succeed in a moment. */
  readonly isTransient: boolean;

  constructor(code: number, status: Status, options: { retryAfter?: string; isTransient?: boolean } = {}) {
    super(status.message ?? `the server answered with HTTP status ${code}`);
    this.code = code;
    this.reason = status.reason;
    this.retryAfterMs = Math.min(60, Number(options.retryAfter ?? status.details?.retryAfterSeconds) || 0) * 1000;
    this.isTransient = options.isTransient ?? (code === 408 || code === 429 || code >= 500);
  }

  /** A copy that will be retried, for a caller who knows more than the status code says. */
  asTransient(): ApiError {
    const status = { reason: this.reason, message: this.message };
    return new ApiError(this.code, status, { retryAfter: String(this.retryAfterMs / 1000), isTransient: true });
  }
}

/** The `Status` in a body, which may as well be a proxy's HTML. */
export function statusIn(body: string): Status {
  try {
    const parsed = JSON.parse(body) as Status | null;
    return parsed?.kind === 'Status' ? parsed : {};
  } catch {
    return {};
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

export function isTransient(error: unknown): error is ApiError | NetworkError {
  return error instanceof NetworkError || (error instanceof ApiError && error.isTransient);
}

/** Whether a write that failed this way may have been carried out all the same. */
export function mayHaveTakenEffect(error: unknown): boolean {
  if (error instanceof NetworkError) return error.mayHaveArrived;
  return error instanceof ApiError && (error.code >= 500 || error.code === 408);
}

export function retryAfterMs(error: unknown): number {
  return error instanceof ApiError ? error.retryAfterMs : 0;
}
