import { excerpt } from '../support/text.ts';
import { NetworkError } from './transport.ts';

const MAX_PAGE_LENGTH = 65_536;

export type Status = {
  kind?: string;
  code?: number;
  reason?: string;
  message?: string;
  details?: { retryAfterSeconds?: number };
};

/** An error response from the API server, or from a proxy in front of it. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: number;
  /** Undefined if the body was not a `Status`. */
  readonly reason: string | undefined;
  readonly retryAfterMs: number;
  /** Whether a retry may succeed. */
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

/** A proxy in front of the server answers with text, HTML or JSON of its own. That gives a message, and no reason. */
export function parseStatus(code: number, body: string): Status {
  const parsed = parseObject(body);
  if (parsed?.kind === 'Status') return parsed;
  const said = parsed
    ? [parsed.message, parsed.error_description, parsed.error, body].find((text) => typeof text === 'string')
    : textOf(body);
  const text = excerpt(said ?? '');
  return text ? { message: `the server answered with HTTP status ${code}: ${text}` } : {};
}

function parseObject(body: string): (Status & { error?: unknown; error_description?: unknown }) | undefined {
  try {
    const parsed = JSON.parse(body) as unknown;
    return typeof parsed === 'object' && parsed !== null ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** What a reader would see of an error page. */
function textOf(body: string): string {
  const start = body.slice(0, MAX_PAGE_LENGTH);
  if (!start.trimStart().startsWith('<')) return start;
  return start.replace(/<(script|style)\b.*?(<\/\1>|$)|<[^>]*(>|$)/gis, ' ').replace(/\s+/g, ' ');
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

export function isTransient(error: unknown): error is ApiError | NetworkError {
  return error instanceof NetworkError || (error instanceof ApiError && error.isTransient);
}

/** Whether the server may have applied a write that failed with this error. */
export function mayHaveTakenEffect(error: unknown): boolean {
  if (error instanceof NetworkError) return error.mayHaveArrived;
  return error instanceof ApiError && (error.code >= 500 || error.code === 408);
}

export function retryAfterMs(error: unknown): number {
  return error instanceof ApiError ? error.retryAfterMs : 0;
}
