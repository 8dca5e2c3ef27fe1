// The server's side of the two ways to carry a stream's channels. It shares no code with kjob's side.
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { constants, inflateSync } from 'node:zlib';
import type { WebSocket } from 'ws';

export const V4 = 'v4.channel.k8s.io';
export const V5 = 'v5.channel.k8s.io';
export const SPDY = 'SPDY/3.1';

/** Emits `data` with a channel and its bytes, `inputEnd`, and `close`. */
export type StreamLink = EventEmitter & {
  readonly isOpen: boolean;
  /** What to pause so as to read no more. */
  readonly source: { pause(): void; resume(): void };
  send(channel: number, data: Buffer): Promise<unknown>;
  close(): void;
  cut(): void;
};

export class WebSocketLink extends EventEmitter {
  readonly source: WebSocket;

  constructor(webSocket: WebSocket) {
    super();
    this.source = webSocket;
    webSocket.on('error', () => {}).on('close', () => this.emit('close'));
    webSocket.on('message', (message: Buffer) => {
      if (message[0] === 255 && webSocket.protocol === V5) this.emit('inputEnd');
      else this.emit('data', message[0], message.subarray(1));
    });
  }

  get isOpen(): boolean {
    return this.source.readyState === this.source.OPEN;
  }

  send(channel: number, data: Buffer): Promise<unknown> {
    return new Promise((sent) => this.source.send(Buffer.concat([Buffer.of(channel), data]), sent));
  }

  close(): void {
    this.source.resume();
    this.source.close(1000);
  }

  cut(): void {
    this.source.terminate();
  }
}

export const SPDY_TYPES = { synStream: 1, synReply: 2, rstStream: 3, ping: 6, goAway: 7 };

export function spdyData(id: number, data: Buffer | string, { isFin = false } = {}): Buffer {
  const header = Buffer.alloc(8);
  header.writeUInt32BE(id);
  header.writeUInt32BE(Buffer.byteLength(data) + (isFin ? 2 ** 24 : 0), 4);
  return Buffer.concat([header, Buffer.from(data)]);
}

export function spdyControl(type: keyof typeof SPDY_TYPES, ...words: number[]): Buffer {
  const payload = Buffer.alloc(4 * words.length);
  words.forEach((word, index) => payload.writeUInt32BE(word, 4 * index));
  return spdyData(0x80030000 + SPDY_TYPES[type], payload);
}

/** Also emits `ready`, once the client has opened a stream of each of these types. Their index is their channel. */
export class SpdyLink extends EventEmitter {
  readonly source: Socket;
  /** By stream type. */
  readonly streams = new Map<string, { id: number; headers: Record<string, string> }>();
  /** Replace it to hold answers back. */
  onPing = (id: number): unknown => this.source.write(spdyControl('ping', id));
  readonly #types: (string | false)[];
  #unread = Buffer.alloc(0);
  #compressed = Buffer.alloc(0);
  #inflatedBytes = 0;

  constructor(socket: Socket, types: (string | false)[]) {
    super();
    this.source = socket;
    this.#types = types;
    socket.on('end', () => socket.end()).on('close', () => this.emit('close'));
    socket.on('data', (chunk) => {
      this.#unread = Buffer.concat([this.#unread, chunk]);
      while (this.#unread.length >= 8 && this.#unread.length >= 8 + this.#unread.readUIntBE(5, 3)) {
        const frame = this.#unread.subarray(0, 8 + this.#unread.readUIntBE(5, 3));
        this.#unread = this.#unread.subarray(frame.length);
        if (this.isOpen) this.#handle(frame.readUInt32BE(0), frame.readUInt8(4), frame.subarray(8));
      }
    });
  }

  get isOpen(): boolean {
    return this.source.writable;
  }

  idOf(channel: number): number | undefined {
    return this.streams.get(this.#types[channel] || '')?.id;
  }

  async send(channel: number, data: Buffer): Promise<unknown> {
    const id = this.idOf(channel);
    return id && this.isOpen && new Promise((sent) => this.source.write(spdyData(id, data), sent));
  }

  close(): void {
    if (!this.isOpen) return;
    const fins = [...this.streams.values()].map(({ id }) => spdyData(id, '', { isFin: true }));
    this.source.resume().end(Buffer.concat(fins));
  }

  cut(): void {
    this.source.destroy();
  }

  #handle(firstWord: number, flags: number, payload: Buffer): void {
    if (firstWord === 0x80030000 + SPDY_TYPES.ping) this.onPing(payload.readUInt32BE(0));
    if (firstWord === 0x80030000 + SPDY_TYPES.synStream) this.#open(payload.readUInt32BE(0), payload.subarray(10));
    if (firstWord !== this.idOf(0)) return;
    if (payload.length > 0) this.emit('data', 0, payload);
    if (flags & 1) this.emit('inputEnd');
  }

  #open(id: number, compressed: Buffer): void {
    this.#compressed = Buffer.concat([this.#compressed, compressed]);
    const block = inflateSync(this.#compressed, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(this.#inflatedBytes);
    this.#inflatedBytes += block.length;
    let position = 4;
    const next = () => block.toString('utf8', position + 4, (position += 4 + block.readUInt32BE(position)));
    const headers = Object.fromEntries(Array.from({ length: block.readUInt32BE(0) }, () => [next(), next()]));
    this.streams.set(`${headers.streamtype}`, { id, headers });
    this.source.write(spdyControl('synReply', id, 0));
    if (this.#types.every((type) => !type || this.streams.has(type))) this.emit('ready');
  }
}
