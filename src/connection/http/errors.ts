import { formatDuration } from '../../support/duration.ts';

const MAX_TIMER_MS = 2 ** 31 - 1;
const MESSAGES_BY_CODE: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'connection reset',
  EPIPE: 'connection reset',
  ETIMEDOUT: 'connection timed out',
  EHOSTUNREACH: 'no route to the host',
  ENETUNREACH: 'the network is unreachable',
  ENOTFOUND: 'no such host',
  EAI_AGAIN: 'the name could not be looked up',
  EMFILE: 'too many open files',
  ERR_STREAM_PREMATURE_CLOSE: 'the reply was cut short',
  ERR_HTTP2_STREAM_ERROR: 'the server reset the stream',
  ERR_HTTP2_SESSION_ERROR: 'the server ended the connection',
  Z_BUF_ERROR: 'the reply was cut short',
};

/** The request can be sent again at once: the server did not process it, or it is idempotent. */
export class ReplayableError extends Error {}

export function describeFailure(error: unknown): string {
  const { code = '', reason, message } = error as NodeJS.ErrnoException & { reason?: string };
  return MESSAGES_BY_CODE[code] ?? reason ?? (message || code);
}

export function timeoutError(timeoutMs: number): Error {
  return new Error(`no answer within ${timeoutMs < 1000 ? `${Math.round(timeoutMs)}ms` : formatDuration(timeoutMs)}`);
}

/**
 * Returns a function that cancels the deadline. After Ctrl-Z or a blocked event loop, Node runs timers before it reads
 * sockets, so `setImmediate` lets a response that has already arrived win.
 */
export function startDeadline(ms: number, onTimeout: () => void): () => void {
  let immediate: NodeJS.Immediate | undefined;
  const timer = setTimeout(() => (immediate = setImmediate(onTimeout)), Math.min(ms, MAX_TIMER_MS));
  return () => {
    clearTimeout(timer);
    clearImmediate(immediate);
  };
}
