import type { Socket } from 'node:net';
import { dataHeader, finFrame, FrameReader, pingFrame, synStreamFrames } from './spdy-frames.ts';
import { CONNECTION_RESET, type Wire, type WireListener } from './wire.ts';

/**
 * The runtime hands pings to its five workers in turn, and one of them also passes on the input. So only five answers
 * show that the input before them was passed on.
 */
const PING_COPIES = 5;

/** A SPDY stream, and the channel that it stands for. The server acts once the last of them is open. */
export type SpdyStream = { channel: number; headers: { streamtype: string; [name: string]: string } };

/** A client's ids, of streams and of pings, are odd. */
const toId = (number: number): number => 2 * number + 1;
const fromId = (id: number): number => (id - 1) / 2;

/** A SPDY connection with a fixed set of streams. It is whole once the server has ended each of them. */
export class SpdyWire implements Wire {
  readonly socket: Socket;
  readonly #streams: readonly SpdyStream[];
  /** The ids of the streams on which the server may still send. */
  readonly #unfinished: Set<number>;
  readonly #awaitedPongs = new Map<number, number>();
  #isClosing = false;

  constructor(socket: Socket, streams: readonly SpdyStream[]) {
    this.socket = socket;
    this.#streams = streams;
    this.#unfinished = new Set(streams.map((_, index) => toId(index)));
  }

  get isOpen(): boolean {
    return this.socket.writable;
  }

  start(listener: WireListener): void {
    let failure: string | undefined;
    let message: Buffer[] = [];
    const finish = (id: number): void => {
      if (this.#unfinished.delete(id) && this.#unfinished.size === 0) this.destroy();
    };
    const reader = new FrameReader({
      onData: (id, data, isFrameEnd) => {
        const stream = this.#streams[fromId(id)];
        if (stream?.headers.streamtype !== 'error') return stream && listener.onData(stream.channel, data);
        // A status or an error is one frame, and means nothing in part.
        message.push(data);
        if (!isFrameEnd) return;
        listener.onData(stream.channel, Buffer.concat(message));
        message = [];
      },
      onEnd: (id) => {
        const stream = this.#streams[fromId(id)];
        if (stream) listener.onEnd(stream.channel);
        finish(id);
      },
      onReset: (id) => {
        if (this.#unfinished.has(id)) failure ??= CONNECTION_RESET;
        finish(id);
      },
      onPing: (id) => (id % 2 === 0 ? this.#write(pingFrame(id)) : this.#countPong(fromId(id), listener)),
    });
    const onClose = (): void =>
      listener.onClose(failure ?? (this.#unfinished.size > 0 && !this.#isClosing ? CONNECTION_RESET : undefined));
    this.socket.on('data', (chunk: Buffer) => reader.write(chunk)).once('close', onClose);
    this.#write(synStreamFrames(this.#streams.map(({ headers }, index) => ({ id: toId(index), headers }))));
    this.resume();
  }

  send(channel: number, data: Buffer): Promise<void> {
    return new Promise((resolve) => {
      this.socket.cork();
      this.socket.write(dataHeader(this.#idOf(channel), data.length));
      this.socket.write(data, () => resolve());
      this.socket.uncork();
    });
  }

  closeChannel(channel: number): void {
    this.#write(finFrame(this.#idOf(channel)));
  }

  ping(id: number): void {
    this.#awaitedPongs.set(id, PING_COPIES);
    this.#write(Buffer.concat(Array<Buffer>(PING_COPIES).fill(pingFrame(toId(id)))));
  }

  pause(): void {
    this.socket.pause();
  }

  resume(): void {
    this.socket.resume();
  }

  close(): void {
    this.#isClosing = true;
    this.socket.destroySoon();
  }

  destroy(): void {
    this.socket.destroy();
  }

  #countPong(id: number, listener: WireListener): void {
    const awaited = this.#awaitedPongs.get(id) ?? 0;
    if (awaited > 1) this.#awaitedPongs.set(id, awaited - 1);
    else if (this.#awaitedPongs.delete(id)) listener.onPong(id);
  }

  #idOf(channel: number): number {
    return toId(this.#streams.findIndex((stream) => stream.channel === channel));
  }

  #write(frames: Buffer): void {
    if (this.isOpen) this.socket.write(frames);
  }
}
