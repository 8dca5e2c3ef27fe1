import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { HttpRequest } from '../transport.ts';

export type Headers = Record<string, string | string[]>;

/** One request on its way, as the two versions of HTTP see it. */
export type Exchange = Pick<HttpRequest, 'method' | 'path' | 'body' | 'lane' | 'answerWithinMs'> & {
  headers: Headers;
  /** Aborts when the caller gives up, and when no answer comes in time. */
  signal: AbortSignal;
  /** Set from the moment that bytes of the request may have left. */
  isSent: boolean;
};

export type RawReply = {
  status: number;
  headers: IncomingHttpHeaders;
  version: 'HTTP/1.1' | 'HTTP/2';
  /** Fails unless the server itself ends it. */
  body: Readable;
  /** Harmless once the body has ended. */
  cancel(): void;
};
