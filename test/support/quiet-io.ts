import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { setImmediate as nextIteration } from 'node:timers/promises';
import { Gzip } from 'node:zlib';
import { vi } from 'vitest';

/** Node's HTTP/2 and streams put work off to the next iteration of the event loop, a few times in a row at most. */
const QUIET_ITERATIONS = 8;
const MAX_WAIT_MS = 50_000;
/** libuv's requests that are under way, as `getActiveResourcesInfo` names them. */
const PENDING_REQUEST = /Req|ConnectWrap|WriteWrap|ShutdownWrap|Immediate/;

const sockets = new Set<Socket>();
const accepted = new WeakSet<Socket>();
for (const channel of ['net.client.socket', 'net.server.socket']) {
  subscribe(channel, (message) => {
    const { socket } = message as { socket: Socket };
    if (channel === 'net.server.socket') accepted.add(socket);
    sockets.add(socket.once('close', () => sockets.delete(socket)));
  });
}

const children = new Set<ChildProcess>();
subscribe('child_process', (message) => {
  const { process: child } = message as { process: ChildProcess };
  children.add(child.once('close', () => children.delete(child)));
});

/** zlib works in other threads, and `getActiveResourcesInfo` does not list that. */
let compressions = 0;
const compress = Gzip.prototype._transform;
Gzip.prototype._transform = function (chunk, encoding, done) {
  compressions++;
  compress.call(this, chunk, encoding, (error) => (compressions--, done(error)));
};

/**
 * Resolves once only a timer could make anything more happen: no module is loading, no file is being read, and every
 * byte sent has been received. Both ends of each TCP connection must be in this process. It counts bytes and not time,
 * so a busy machine changes nothing.
 */
export async function quietIo(): Promise<void> {
  const deadline = performance.now() + MAX_WAIT_MS;
  let before: string | undefined;
  for (let quiet = 0; quiet < 2 * QUIET_ITERATIONS;) {
    if (performance.now() > deadline) throw new Error(`I/O did not go quiet: ${process.getActiveResourcesInfo()}`);
    await (quiet === QUIET_ITERATIONS ? vi.dynamicImportSettled() : nextIteration());
    const traffic = trafficIfIdle();
    quiet = traffic !== undefined && traffic === before ? quiet + 1 : 0;
    before = traffic;
  }
}

/** The bytes that each socket has sent and received so far, or undefined while anything is in flight. */
function trafficIfIdle(): string | undefined {
  if (process.getActiveResourcesInfo().some((name) => PENDING_REQUEST.test(name))) return undefined;
  if (compressions > 0 || [...children].some(({ spawnfile }) => spawnfile === 'git')) return undefined;
  const all = [...sockets];
  if (all.some(({ connecting, destroyed }) => connecting || destroyed)) return undefined;
  const isReceived = (socket: Socket): boolean => {
    const peer = all.find((other) => other.localPort === socket.remotePort && other.remotePort === socket.localPort);
    // Node's HTTP/2 server may never notice that its client has closed, if it was writing at that moment.
    return peer ? peer.bytesRead === socket.bytesWritten : accepted.has(socket);
  };
  return all.every(isReceived) ? all.map(({ bytesRead, bytesWritten }) => bytesRead + bytesWritten).join() : undefined;
}
