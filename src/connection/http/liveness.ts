import type { Socket } from 'node:net';

const TICK_MS = 1000;
const PROBE_AFTER_TICKS = 7;
const DEAD_AFTER_TICKS = 16;

/**
 * Notices a socket on which nothing arrives, even after `probe` has asked for an answer. It counts ticks and not time,
 * so a stopped process, a sleeping laptop or a blocked event loop adds one tick at most.
 */
export function watchLiveness(socket: Socket, probe: () => void, onDead: (cause: Error) => void): void {
  let seen = socket.bytesRead;
  let quietTicks = 0;
  const timer = setInterval(() => {
    quietTicks = socket.bytesRead === seen ? quietTicks + 1 : 0;
    seen = socket.bytesRead;
    if (quietTicks === 0) return;
    if (hasLostPeer(socket)) onDead(new Error('connection reset'));
    else if (quietTicks === PROBE_AFTER_TICKS) probe();
    else if (quietTicks === DEAD_AFTER_TICKS) onDead(new Error(`the connection was silent for ${quietTicks}s`));
  }, TICK_MS).unref();
  socket.once('close', () => clearInterval(timer));
}

/**
 * Node's HTTP/2 stops reading while it writes, and never hears of a write that a reset made fail. The kernel knows,
 * but `remoteAddress` is cached, so ask the handle. Should Node drop that method, the probes remain.
 */
function hasLostPeer(socket: Socket): boolean {
  const { _handle: handle } = socket as Socket & { _handle?: { getpeername?: (into: object) => number } };
  return Boolean(handle?.getpeername?.({}));
}
