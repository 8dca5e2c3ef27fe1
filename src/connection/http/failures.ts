import { formatDuration } from '../../support/duration.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const WORDS: Record<string, string> = {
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

/** The server says that it did not process the request, or repeating it is harmless, so it is sent again at once. */
export class Replayable extends Error {}

export function describeFailure(error: unknown): string {
  const { code = '', reason, message } = error as NodeJS.ErrnoException & { reason?: string };
  return WORDS[code] ?? reason ?? (message || code);
}

export function noAnswer(withinMs: number): Error {
  return new Error(`no answer within ${withinMs < 1000 ? `${Math.round(withinMs)}ms` : formatDuration(withinMs)}`);
}

/** After Ctrl-Z or a busy spell, timers run before sockets are read. So what has arrived gets its turn first. */
export function startDeadline(ms: number, expire: () => void): () => void {
  let lastLook: NodeJS.Immediate | undefined;
  const timer = setTimeout(() => (lastLook = setImmediate(expire)), Math.min(ms, LONGEST_TIMER_MS));
  return () => {
    clearTimeout(timer);
    clearImmediate(lastLook);
  };
}
