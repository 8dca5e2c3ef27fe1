import type { Socket } from 'node:net';

export type WireListener = {
  onData(channel: number, data: Buffer): void;
  /** The server has ended one channel. Only SPDY says so. */
  onEnd(channel: number): void;
  /** The server has passed on all that was sent before the ping with this id. */
  onPong(id: number): void;
  /** Called once, and last. `failure` is set unless both sides agreed to close. */
  onClose(failure: string | undefined): void;
};

/** Carries numbered channels over an upgraded connection, by WebSocket or by SPDY. */
export type Wire = {
  readonly socket: Socket;
  readonly isOpen: boolean;
  /** Nothing is read before this. */
  start(listener: WireListener): void;
  /** Resolves once the system has taken the data, or the connection has closed. */
  send(channel: number, data: Buffer): Promise<void>;
  /** Ends what the client sends on one channel. It does nothing where the protocol cannot. */
  closeChannel(channel: number): void;
  ping(id: number): void;
  pause(): void;
  resume(): void;
  /** Closes after what was sent. */
  close(): void;
  destroy(): void;
};

export const CONNECTION_RESET = 'connection reset';
