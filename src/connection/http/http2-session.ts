import { connect, constants, type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import { getDefaultHighWaterMark, setDefaultHighWaterMark } from 'node:stream';
import type { Exchange, RawReply } from './exchange.ts';
import { Replayable } from './failures.ts';
import { watchLiveness } from './liveness.ts';

/** The streams' windows bound memory. A limit on the connection would let unread streams block the others. */
const CONNECTION_WINDOW = 2 ** 30;
const SESSION_MEMORY_MB = 1024;
/** Waiting for the server's own limit would cost the first requests a round trip. */
const STREAMS_BEFORE_SETTINGS = 8;

/** One HTTP/2 connection. */
export class Http2Session {
  /** Resolves once the server's stream limit is known, and rejects if the connection ends before that. */
  readonly settled: Promise<void>;
  readonly #session: ClientHttp2Session;
  readonly #socket: Socket;
  readonly #window: number;
  #limit: number | undefined;
  #streams = 0;
  #isRetired = false;
  #failure: Error | undefined;

  constructor(socket: Socket, origin: string, window: number) {
    this.#socket = socket;
    this.#window = window;
    const session = (this.#session = connect(origin, {
      createConnection: () => socket,
      maxSessionMemory: SESSION_MEMORY_MB,
      settings: { enablePush: false, initialWindowSize: window },
    }));
    const stopWatching = watchLiveness({
      bytesRead: () => socket.bytesRead,
      // After a GOAWAY Node sends no PING, though streams may run for hours. SETTINGS are answered too.
      probe: () => (session.destroyed ? undefined : session.closed ? session.settings({}) : session.ping(() => {})),
      onSilent: (seconds) => this.destroy(new Error(`the connection was silent for ${seconds}s`)),
    });
    socket.once('close', stopWatching);
    session.on('error', (error: Error) => (this.#failure ??= error));
    session.once('connect', () => session.destroyed || session.setLocalWindowSize(CONNECTION_WINDOW));
    this.settled = new Promise((resolve, reject) => {
      session.on('remoteSettings', ({ maxConcurrentStreams }) => {
        this.#limit = Math.max(maxConcurrentStreams ?? Infinity, 1);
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
    return this.#limit !== undefined;
  }

  get hasRoom(): boolean {
    return this.#streams < (this.#limit ?? STREAMS_BEFORE_SETTINGS);
  }

  send(exchange: Exchange): Promise<RawReply> {
    const stream = this.#open(exchange);
    const isWhole = noteCleanEnd(stream);
    const cancel = (): void => {
      stream.close(constants.NGHTTP2_CANCEL);
      stream.destroy();
    };
    const bytesBefore = this.#socket.bytesRead;
    return new Promise((resolve, reject) => {
      const abandon = (): void => {
        // Not a byte since the request left: the next try should not wait on this link as well.
        if (this.#socket.bytesRead === bytesBefore) this.retire();
        cancel();
      };
      exchange.signal.addEventListener('abort', abandon);
      let failure: Error | undefined;
      stream.on('error', (error: Error) => (failure = error));
      stream.once('response', (headers) => {
        exchange.signal.removeEventListener('abort', abandon);
        resolve({ status: headers[':status'] ?? 0, headers, version: 'HTTP/2', stream, cancel, isWhole });
      });
      stream.once('close', () => {
        if (--this.#streams === 0 && this.#isRetired) this.destroy();
        const isRefused = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
        if (isRefused) exchange.isSent = false;
        reject(isRefused ? new Replayable('the server refused the request') : (failure ?? this.#whyEnded()));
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

  #open(exchange: Exchange): ClientHttp2Stream {
    // A stream buffers its high-water mark on top of its window, and takes the mark from the default only.
    const usual = getDefaultHighWaterMark(false);
    setDefaultHighWaterMark(false, this.#window / 4);
    try {
      const headers = { ...exchange.headers, ':method': exchange.method, ':path': exchange.path };
      const stream = this.#session.request(headers, { endStream: !exchange.body });
      this.#streams++;
      exchange.isSent = true;
      return stream;
    } finally {
      setDefaultHighWaterMark(false, usual);
    }
  }

  #whyEnded(): Error {
    return this.#failure ?? new Error('the connection was closed');
  }
}

/** Node also ends a stream that was reset or cut. Only END_STREAM does so while the stream is still open. */
function noteCleanEnd(stream: ClientHttp2Stream): () => boolean {
  let isWhole = false;
  const push = stream.push.bind(stream);
  stream.push = (chunk: unknown) => {
    if (chunk === null && !stream.closed && !stream.destroyed) isWhole = true;
    return push(chunk);
  };
  return () => isWhole;
}
