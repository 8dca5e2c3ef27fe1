import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { HttpRequest, Upgraded } from '../transport.ts';

export type RequestHeaders = Record<string, string | string[]>;

/** A request as the HTTP/1.1 and HTTP/2 clients take it: with its full path and all headers. */
export type OutgoingRequest = Pick<
  HttpRequest,
  'method' | 'path' | 'body' | 'lane' | 'responseTimeoutMs' | 'upgrade'
> & {
  headers: RequestHeaders;
  /** Aborts when the caller cancels, or when no response arrives in time. */
  signal: AbortSignal;
  /** Called with true once bytes of the request may have left, and with false if the server refused it unprocessed. */
  onSent(mayHaveArrived: boolean): void;
};

export type RawReply = {
  status: number;
  headers: IncomingHttpHeaders;
  version: 'HTTP/1.1' | 'HTTP/2';
  /** Emits an error if it is truncated. */
  body: Readable;
  /** Harmless once the body has ended. */
  cancel(): void;
  upgraded?: Upgraded;
};
