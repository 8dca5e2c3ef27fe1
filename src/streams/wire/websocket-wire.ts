import type { Socket } from 'node:net';
import type WebSocket from 'ws';
import { CHANNEL, V5, type Subresource } from '../protocol.ts';
import { CONNECTION_RESET, type Wire, type WireListener } from './wire.ts';

/** The code that `ws` reports where no close frame came. */
const ABNORMAL_CLOSURE = 1006;
/** Both channels of a port-forward begin with the port's number. */
const PORT_BYTES = 2;

/** A WebSocket on which each message begins with the number of its channel. */
export class WebSocketWire implements Wire {
  readonly socket: Socket;
  readonly #webSocket: WebSocket;
  /** By channel. */
  readonly #bytesToSkip: number[];
  /** The buffer of the last message that left. V8 frees buffers late, so a new one for each costs tens of MB. */
  #spare: Buffer | undefined;

  constructor(webSocket: WebSocket, socket: Socket, subresource: Subresource) {
    this.socket = socket;
    this.#webSocket = webSocket;
    this.#bytesToSkip = subresource === 'portforward' ? [PORT_BYTES, PORT_BYTES] : [];
  }

  get isOpen(): boolean {
    return this.#webSocket.readyState === this.#webSocket.OPEN;
  }

  start(listener: WireListener): void {
    let failure: string | undefined;
    this.#webSocket
      .on('message', (message: Buffer) => {
        const channel = message[0] ?? 0;
        const toSkip = this.#bytesToSkip[channel] ?? 0;
        const data = message.subarray(1 + toSkip);
        if (toSkip > 0) this.#bytesToSkip[channel] = Math.max(0, 1 + toSkip - message.length);
        // The first message is empty, to show that the stream is ready.
        if (data.length > 0) listener.onData(channel, data);
      })
      .on('pong', (data) => listener.onPong(Number(data.toString())))
      .on('error', ({ message }) => {
        failure ??= message;
        this.destroy();
      })
      .once('close', (code) => listener.onClose(failure ?? (code === ABNORMAL_CLOSURE ? CONNECTION_RESET : undefined)))
      .resume();
  }

  async send(channel: number, data: Buffer): Promise<void> {
    const length = 1 + data.length;
    const buffer = this.#spare && this.#spare.length >= length ? this.#spare : Buffer.allocUnsafe(length);
    this.#spare = undefined;
    buffer[0] = channel;
    data.copy(buffer, 1);
    await new Promise((resolve) => this.#webSocket.send(buffer.subarray(0, length), resolve));
    this.#spare = buffer;
  }

  closeChannel(channel: number): void {
    if (this.#webSocket.protocol === V5) void this.send(CHANNEL.close, Buffer.of(channel));
  }

  ping(id: number): void {
    this.#webSocket.ping(String(id));
  }

  pause(): void {
    this.#webSocket.pause();
  }

  resume(): void {
    this.#webSocket.resume();
  }

  close(): void {
    this.#webSocket.close(1000);
  }

  destroy(): void {
    this.#webSocket.terminate();
  }
}
