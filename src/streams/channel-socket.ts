import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { onAbort } from '../support/abort.ts';
import { ConnectionBroken } from './errors.ts';
import { startHeartbeat } from './heartbeat.ts';
import type { Wire } from './wire/wire.ts';

/** The server holds a whole message in memory, and answers no ping before it has passed it on. */
const MAX_SEND_BYTES = 256 * 1024;
/** Small enough for the sockets on the way to take at once. */
const PACED_BYTES = 512 * 1024;
const MAX_UNREAD_MESSAGES = 64;
/** What a Linux pipe holds. Until this much was sent, the server cannot be waiting for the program to read. */
export const PIPE_BYTES = 64 * 1024;

/** No chunk is kept once the next is asked for, so its buffer may be used again. */
export type InputChunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Without data, the end of the channel. */
type ChannelMessage = { channel: number; data?: Buffer };

export type ChannelSocketOptions = {
  /** Asks the API server something on another connection. */
  isServerReachable(): Promise<boolean>;
  /** How long the program may leave its input unread before the link counts as silent. */
  maxHeldBackMs: number;
  signal: AbortSignal;
};

type Ping = { bytesSent: number; onAnswer?: (isAnswered: boolean) => void };

/** The channels of one exec, attach or port-forward, with back-pressure and a heartbeat. */
export class ChannelSocket {
  readonly #wire: Wire;
  readonly #signal: AbortSignal;
  readonly #unread: Readable;
  /** The unanswered ones by id, oldest first. */
  readonly #pings = new Map<number, Ping>();
  #pingCount = 0;
  #bytesSent = 0;
  #bytesAtLastPing = 0;
  /** How much of that the server has read. */
  #bytesConfirmed = 0;
  #failure: string | undefined;
  #isDestroyed = false;

  constructor(wire: Wire, options: ChannelSocketOptions) {
    this.#wire = wire;
    this.#signal = options.signal;
    this.#unread = new Readable({ objectMode: true, highWaterMark: MAX_UNREAD_MESSAGES, read: () => wire.resume() });
    const unsubscribe = onAbort(options.signal, () => this.destroy());
    startHeartbeat(wire.socket, {
      ping: () => this.#ping(),
      isPaused: () => wire.socket.isPaused(),
      // A ping waits behind input that the program does not read. TCP then notices if this connection alone is dead.
      confirmDead: async (silentMs) =>
        !this.#mayBeHeldBack || silentMs >= options.maxHeldBackMs || !(await options.isServerReachable()),
      onDead: (message) => {
        this.#failure ??= message;
        wire.destroy();
      },
    });
    wire.start({
      onData: (channel, data) => this.#unread.push({ channel, data }) || wire.pause(),
      onEnd: (channel) => this.#unread.push({ channel }),
      onPong: (id) => this.#confirm(id),
      onClose: (failure) => {
        unsubscribe();
        this.#failure ??= failure;
        this.#unread.push(null);
        for (const { onAnswer } of this.#pings.values()) onAnswer?.(false);
      },
    });
  }

  get isOpen(): boolean {
    return this.#wire.isOpen;
  }

  /**
   * For one reader, which holds the server back by returning a promise. It resolves when either side closes the socket.
   * If the connection breaks, it delivers all that had arrived and then throws `ConnectionBroken`. An error of the reader
   * destroys the socket.
   */
  async read(
    onData: (data: Buffer, channel: number) => Promise<unknown> | void,
    onEnd?: (channel: number) => void,
  ): Promise<void> {
    const write = ({ channel, data }: ChannelMessage, _encoding: unknown, done: (error?: Error) => void): void => {
      try {
        this.#signal.throwIfAborted();
        const pending = data ? onData(data, channel) : onEnd?.(channel);
        if (pending) return void pending.then(() => done(), done);
      } catch (error) {
        return done(error as Error);
      }
      done();
    };
    try {
      await pipeline(this.#unread, new Writable({ objectMode: true, write }));
      this.#signal.throwIfAborted();
      if (this.#failure && !this.#isDestroyed) throw new ConnectionBroken(`the connection broke (${this.#failure})`);
    } finally {
      this.destroy();
    }
  }

  /** Resolves once the system has taken the data. It never rejects, since `read` reports a broken connection. */
  async send(channel: number, data: Buffer): Promise<void> {
    for (let start = 0; start < data.length && this.isOpen; start += MAX_SEND_BYTES) {
      // On a slow link, these answers are the only sign that the input still moves.
      if (this.#bytesSent - this.#bytesAtLastPing >= PACED_BYTES) this.#ping();
      const payload = data.subarray(start, start + MAX_SEND_BYTES);
      this.#bytesSent += payload.length;
      await this.#wire.send(channel, payload);
    }
  }

  /**
   * Resolves to false if the socket closed before the source ended. `isPaced` is for a program that may exit without
   * reading it all: a write that is under way then resets the connection, or blocks it, and the status is lost.
   */
  async sendAll(channel: number, source: InputChunks, { isPaced = false } = {}): Promise<boolean> {
    for await (const chunk of source) {
      await this.send(channel, chunk);
      if (isPaced && this.#bytesSent - this.#bytesConfirmed >= PACED_BYTES) await this.flush();
      if (!this.isOpen) return false;
    }
    return this.isOpen;
  }

  /** Resolves to true once the server has read all that was sent, or to false if the socket closes first. */
  flush(): Promise<boolean> {
    return this.isOpen ? new Promise((resolve) => this.#ping(resolve)) : Promise.resolve(false);
  }

  /** Ends the input on one channel. It does nothing on a WebSocket with v4. */
  closeChannel(channel: number): void {
    if (this.isOpen) this.#wire.closeChannel(channel);
  }

  /** Closes after what was sent. */
  close(): void {
    this.#wire.close();
  }

  destroy(): void {
    this.#isDestroyed = true;
    this.#wire.destroy();
  }

  get #mayBeHeldBack(): boolean {
    return this.#bytesSent >= PIPE_BYTES && this.#bytesConfirmed < this.#bytesSent;
  }

  #ping(onAnswer?: Ping['onAnswer']): void {
    if (!this.isOpen) return;
    this.#bytesAtLastPing = this.#bytesSent;
    this.#pings.set(this.#pingCount, { bytesSent: this.#bytesSent, onAnswer });
    this.#wire.ping(this.#pingCount++);
  }

  /** A server may answer only the latest of several pings. */
  #confirm(answeredId: number): void {
    if (!this.#pings.has(answeredId)) return;
    for (const [id, { bytesSent, onAnswer }] of this.#pings) {
      if (id > answeredId) return;
      this.#pings.delete(id);
      this.#bytesConfirmed = bytesSent;
      onAnswer?.(true);
    }
  }
}
