import { connect, constants, type ClientHttp2Session, type Settings } from 'node:http2';
import type { Socket } from 'node:net';
import type { Exchange, RawReply } from './exchange.ts';
import { Replayable } from './failures.ts';
import { Http2Body } from './http2-body.ts';
import { watchLiveness } from './liveness.ts';

/** The streams' windows bound memory. A limit on the connection would let unread streams block the others. */
const CONNECTION_WINDOW = 2 ** 30;
const SESSION_MEMORY_MB = 1024;

/** One HTTP/2 connection. */
export class Http2Session {
  /** Resolves once the server's stream limit is known, and rejects if the connection ends before that. */
  readonly settled: Promise<void>;
  readonly #session: ClientHttp2Session;
  readonly #socket: Socket;
  readonly #window: number;
  #limit: number;
  #isSettled = false;
  #streams = 0;
  #isRetired = false;
  #failure: Error | undefined;

  constructor(socket: Socket, origin: string, window: number, assumedLimit: number) {
    this.#limit = assumedLimit;
    this.#socket = socket;
    this.#window = window;
    const session = (this.#session = connect(origin, {
      createConnection: () => socket,
      maxSessionMemory: SESSION_MEMORY_MB,
      settings: { enablePush: false, initialWindowSize: window },
    }));
    watchLiveness(
      socket,
      () => this.#probe(),
      (cause) => this.destroy(cause),
    );
    session.on('error', (error: Error) => (this.#failure ??= error));
    session.once('connect', () => session.destroyed || session.setLocalWindowSize(CONNECTION_WINDOW));
    this.settled = new Promise((resolve, reject) => {
      session.on('remoteSettings', ({ maxConcurrentStreams }: Settings) => {
        this.#limit = Math.max(maxConcurrentStreams ?? Infinity, 1);
        this.#isSettled = true;
        resolve();
      });
      socket.once('close', () => reject(this.#whyEnded()));
    });
    this.settled.catch(() => {});
  }

  get isUsable(): boolean {
    return !this.#isRetired && !this.#session.closed && !this.#session.destroyed && !this.#socket.destroyed;
  }

  get isSettled(): boolean {
    return this.#isSettled;
  }

  get hasRoom(): boolean {
    return this.#streams < this.#limit;
  }

  send(exchange: Exchange): Promise<RawReply> {
    const stream = this.#session.request(
      { ...exchange.headers, ':method': exchange.method, ':path': exchange.path },
      { endStream: !exchange.body },
    );
    this.#streams++;
    exchange.isSent = true;
    const body = new Http2Body(stream, this.#window / 4);
    const cancel = (): void => {
      stream.close(constants.NGHTTP2_CANCEL);
      stream.destroy();
      body.destroy();
    };
    const bytesBefore = this.#socket.bytesRead;
    const abandon = (): void => {
      // Not a byte since the request left: the next try should not wait on this link as well.
      if (this.#socket.bytesRead === bytesBefore) this.retire();
      cancel();
    };
    exchange.signal.addEventListener('abort', abandon);
    return new Promise((resolve, reject) => {
      let failure: Error | undefined;
      stream.on('error', (error: Error) => (failure = error));
      let isAnswered = false;
      stream.once('response', (headers) => {
        isAnswered = true;
        resolve({ status: headers[':status'] ?? 0, headers, version: 'HTTP/2', body, cancel });
      });
      stream.once('close', () => {
        if (--this.#streams === 0 && this.#isRetired) this.destroy();
        // An error costs its stack, which shows in a hundred short logs.
        if (body.isWhole && isAnswered) return;
        const isRefused = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
        if (isRefused) exchange.isSent = false;
        const cause = isRefused ? new Replayable('the server refused the request') : (failure ?? this.#whyEnded());
        body.cutShort(cause);
        reject(cause);
      });
      if (exchange.body) stream.end(exchange.body);
    });
  }

  /** Takes no more requests, and ends with its last stream. */
  retire(): void {
    this.#isRetired = true;
    if (this.#streams === 0) this.destroy();
  }

  /** The session alone would wait for the other end to close. */
  destroy(cause?: Error): void {
    this.#failure ??= cause;
    this.#session.destroy(cause);
    this.#socket.destroy();
  }

  /** After a GOAWAY Node sends no PING, though streams may run for hours. SETTINGS are answered too. */
  #probe(): void {
    if (this.#session.destroyed) return;
    if (this.#session.closed) this.#session.settings({});
    else this.#session.ping(() => {});
  }

  #whyEnded(): Error {
    return this.#failure ?? new Error('the connection was closed');
  }
}
