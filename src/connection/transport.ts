/** One HTTP exchange with the API server, credentials included. Retries are the client's business. */
export type Transport = {
  /**
   * Resolves once the headers are in, whatever the status. After a 401 it has fetched credentials again and tried
   * once more. Rejects with a `NetworkError` where another try may help, a `UserError` where it cannot, or the
   * signal's reason.
   */
  send(request: HttpRequest): Promise<HttpReply>;
  /** Ends every connection. */
  close(): void;
};

export type HttpRequest = {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Encoded, with its query, and relative to the server's own path. */
  path: string;
  headers?: Record<string, string>;
  body?: Buffer;
  /**
   * Logs get connections of their own, so that a blocked reader never delays a verdict. Where no verdict is awaited, the
   * first few `logs-only` spare that handshake.
   */
  lane: 'control' | 'logs' | 'logs-only';
  /** Limit for connecting and getting the headers. Time spent in a credential plugin does not count. */
  answerWithinMs: number;
  /** Also ends the reply's body, which then throws the signal's reason. */
  signal: AbortSignal;
};

export type HttpReply = {
  status: number;
  /** Lower-case names; a repeated header is joined with `, `. */
  headers: Record<string, string | undefined>;
  /** True on HTTP/2, where pings notice a silent link. Otherwise the caller needs idle timers. */
  pinged: boolean;
  /**
   * Decompressed, and pulled no faster than it is read. It ends cleanly only if the server ended it so, and
   * throws a `NetworkError` otherwise. Leaving the loop early cancels the exchange.
   */
  body: AsyncIterable<Buffer>;
};

export class NetworkError extends Error {
  override readonly name = 'NetworkError';
  /** False only where the request certainly never left this machine. */
  readonly mayHaveArrived: boolean;

  constructor(message: string, options: { mayHaveArrived: boolean; cause?: unknown }) {
    super(message, options);
    this.mayHaveArrived = options.mayHaveArrived;
  }
}
