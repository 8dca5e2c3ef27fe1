import { connect, constants, type ClientHttp2Session, type Settings } from 'node:http2';
import type { Socket } from 'node:net';
import type { OutgoingRequest, RawReply } from './outgoing-request.ts';
import { ReplayableError } from './errors.ts';
import { Http2Body } from './http2-body.ts';
import { watchLiveness } from './liveness.ts';

/** Per-stream windows bound memory. A tight connection window would let unread streams block the others. */
const CONNECTION_WINDOW = 2 ** 30;
const SESSION_MEMORY_MB = 1024;

/** One HTTP/2 connection. */
export class Http2Session {
  /** Resolves once the server's stream limit is known, and rejects if the connection ends before that. */
  readonly ready: Promise<void>;
  readonly #session: ClientHttp2Session;
  readonly #socket: Socket;
  readonly #window: number;
  #maxStreams: number;
  #isReady = false;
  #streams = 0;
  #isRetired = false;
  #failure: Error | undefined;

  constructor(socket: Socket, origin: string, window: number, assumedMaxStreams: number) {
    this.#maxStreams = assumedMaxStreams;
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
    this.ready = new Promise((resolve, reject) => {
      session.on('remoteSettings', ({ maxConcurrentStreams }: Settings) => {
        this.#maxStreams = Math.max(maxConcurrentStreams ?? Infinity, 1);
        this.#isReady = true;
        resolve();
      });
      socket.once('close', () => reject(this.#closeReason()));
    });
    // Avoids an unhandled rejection while nobody waits. The streams report the same error.
    this.ready.catch(() => {});
  }

  get isUsable(): boolean {
    return !this.#isRetired && !this.#session.closed && !this.#session.destroyed && !this.#socket.destroyed;
  }

  get isReady(): boolean {
    return this.#isReady;
  }

  get hasCapacity(): boolean {
    return this.#streams < this.#maxStreams;
  }

  send(outgoing: OutgoingRequest): Promise<RawReply> {
    const stream = this.#session.request(
      { ...outgoing.headers, ':method': outgoing.method, ':path': outgoing.path },
      { endStream: !outgoing.body },
    );
    this.#streams++;
    outgoing.onSent(true);
    const body = new Http2Body(stream, this.#window / 4);
    const cancel = (): void => {
      stream.close(constants.NGHTTP2_CANCEL);
      stream.destroy();
      body.destroy();
    };
    const bytesBefore = this.#socket.bytesRead;
    const abort = (): void => {
      // Nothing has arrived since the request was sent, so the retry should use a new connection.
      if (this.#socket.bytesRead === bytesBefore) this.retire();
      cancel();
    };
    outgoing.signal.addEventListener('abort', abort);
    return new Promise((resolve, reject) => {
      let failure: Error | undefined;
      stream.on('error', (error: Error) => (failure = error));
      let hasResponse = false;
      stream.once('response', (headers) => {
        hasResponse = true;
        resolve({ status: headers[':status'] ?? 0, headers, version: 'HTTP/2', body, cancel });
      });
      stream.once('close', () => {
        if (--this.#streams === 0 && this.#isRetired) this.destroy();
        // Return before creating an Error: capturing stack traces is measurable over a hundred short logs.
        if (body.isComplete && hasResponse) return;
        const isRefused = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
        if (isRefused) outgoing.onSent(false);
        const cause = isRefused
          ? new ReplayableError('the server refused the request')
          : (failure ?? this.#closeReason());
        body.truncate(cause);
        reject(cause);
      });
      if (outgoing.body) stream.end(outgoing.body);
    });
  }

  /** Accepts no more requests, and closes after its last stream. */
  retire(): void {
    this.#isRetired = true;
    if (this.#streams === 0) this.destroy();
  }

  /** Destroys the socket too, since the session would wait for the peer to close it. */
  destroy(cause?: Error): void {
    this.#failure ??= cause;
    this.#isRetired = true;
    // Node corrupts its heap if a session with open streams is destroyed from one of its own callbacks, and the code
    // that awaits a reply runs inside those.
    setImmediate(() => {
      this.#session.destroy(cause);
      this.#socket.destroy();
    });
  }

  /** After a GOAWAY Node sends no PING, though streams may run for hours. A SETTINGS frame is acknowledged too. */
  #probe(): void {
    if (this.#session.destroyed) return;
    if (this.#session.closed) this.#session.settings({});
    else this.#session.ping(() => {});
  }

  #closeReason(): Error {
    return this.#failure ?? new Error('the connection was closed');
  }
}
