import type { Socket } from 'node:net';
import type WebSocket from 'ws';

/** Sends authenticated HTTP requests to the API server. Retries are left to `Client`. */
export type Transport = {
  /**
   * Resolves when the response headers arrive, whatever the status. After a 401 it refreshes the credentials and tries
   * once more. Rejects with a `NetworkError` if a retry may help, a `UserError` if not, or the signal's reason.
   */
  send(request: HttpRequest): Promise<HttpReply>;
  /** Connects for an upgrade that will be sent soon, which then saves two round trips. */
  dialAhead(timeoutMs: number, signal: AbortSignal): Promise<void>;
  /** Closes every connection. */
  close(): void;
};

export type HttpRequest = {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Encoded, with its query, and relative to the server's own path. */
  path: string;
  headers?: Record<string, string>;
  body?: Buffer;
  /**
   * Which connections to use. `logs` have their own, so that a blocked log reader never delays a watch. `logs-only` is
   * for a command that watches nothing: its first few logs share the `control` connection, which saves a TLS handshake.
   */
  lane: 'control' | 'logs' | 'logs-only';
  /** Makes it a handshake that offers these subprotocols, in order of preference. */
  upgrade?: { to: 'WebSocket' | 'SPDY'; protocols: readonly string[] };
  /** Limit for connecting and getting the headers. Time spent in a credential plugin does not count. */
  responseTimeoutMs: number;
  /** Also ends the reply's body, which then throws the signal's reason. */
  signal: AbortSignal;
};

export type HttpReply = {
  status: number;
  /** Lower-case names; a repeated header is joined with `, `. */
  headers: Record<string, string | undefined>;
  /** True on HTTP/2, where pings detect a dead connection. Otherwise the caller needs an idle timeout. */
  pinged: boolean;
  /**
   * Decompressed, with backpressure. A truncated body throws a `NetworkError`. Leaving the loop early cancels the
   * request.
   */
  body: AsyncIterable<Buffer>;
  /** Set where the server accepted an upgrade. */
  upgraded?: Upgraded;
};

/** The connection, paused, and any WebSocket on it. The request's signal no longer applies to them. */
export type Upgraded = { socket: Socket; webSocket?: WebSocket };

export class NetworkError extends Error {
  override readonly name = 'NetworkError';
  /** False only if the request certainly never left this machine. */
  readonly mayHaveArrived: boolean;

  constructor(message: string, options: { mayHaveArrived: boolean; cause?: unknown }) {
    super(message, options);
    this.mayHaveArrived = options.mayHaveArrived;
  }
}
