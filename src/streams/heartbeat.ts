import type { Socket } from 'node:net';

const TICK_MS = 1000;
/** Also keeps a load balancer, or the kubelet, from closing a quiet stream as idle. */
const PING_EVERY_TICKS = 5;
const DEAD_AFTER_TICKS = 16;

export type HeartbeatOptions = {
  ping(): void;
  /** While the reader holds the stream back, nothing can arrive. */
  isPaused(): boolean;
  /** Asked after a long silence. Resolves to false where the silence has another explanation. */
  confirmDead(silentMs: number): Promise<boolean>;
  onDead(message: string): void;
};

/** Pings while the server is silent. It counts ticks instead of reading the clock, so a suspended process adds only one. */
export function startHeartbeat(socket: Pick<Socket, 'bytesRead' | 'once'>, options: HeartbeatOptions): void {
  let lastBytesRead = socket.bytesRead;
  let silentTicks = 0;
  const timer = setInterval(() => {
    silentTicks = socket.bytesRead === lastBytesRead && !options.isPaused() ? silentTicks + 1 : 0;
    lastBytesRead = socket.bytesRead;
    // A server that has sent everything closes its socket. A ping would then reset it, and lose what is still on its way.
    if (silentTicks > 0 && silentTicks % PING_EVERY_TICKS === 0) options.ping();
    if (silentTicks === 0 || silentTicks % DEAD_AFTER_TICKS !== 0) return;
    const message = `no answer for ${silentTicks}s`;
    const bytesRead = lastBytesRead;
    void options
      .confirmDead(silentTicks * TICK_MS)
      .then((isDead) => isDead && socket.bytesRead === bytesRead && options.onDead(message));
  }, TICK_MS).unref();
  socket.once('close', () => clearInterval(timer));
}
