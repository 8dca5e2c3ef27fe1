import type { Socket } from 'node:net';

const TICK_MS = 1000;
const PROBE_AFTER_TICKS = 7;
const DEAD_AFTER_TICKS = 16;

/**
 * Calls `onDead` when nothing arrives on the socket, even after `probe`. It counts ticks instead of reading the clock,
 * so a suspended process, a sleeping laptop or a blocked event loop adds one tick at most.
 */
export function watchLiveness(socket: Socket, probe: () => void, onDead: (cause: Error) => void): void {
  let lastBytesRead = socket.bytesRead;
  let idleTicks = 0;
  const timer = setInterval(() => {
    idleTicks = socket.bytesRead === lastBytesRead ? idleTicks + 1 : 0;
    lastBytesRead = socket.bytesRead;
    if (idleTicks === 0) return;
    if (hasLostPeer(socket)) onDead(new Error('connection reset'));
    else if (idleTicks === PROBE_AFTER_TICKS) probe();
    else if (idleTicks === DEAD_AFTER_TICKS) onDead(new Error(`the connection was silent for ${idleTicks}s`));
  }, TICK_MS).unref();
  socket.once('close', () => clearInterval(timer));
}

/**
 * Node's HTTP/2 stops reading while it writes, and misses a reset that fails the write. The kernel knows, but
 * `remoteAddress` is cached, so call the handle's `getpeername`. If Node removes that method, the probes still work.
 */
function hasLostPeer(socket: Socket): boolean {
  const { _handle: handle } = socket as Socket & { _handle?: { getpeername?: (into: object) => number } };
  return Boolean(handle?.getpeername?.({}));
}
