import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Cluster } from '../../cluster/cluster.ts';
import { AbortScope } from '../../support/abort.ts';
import { noteIgnored } from '../../support/debug.ts';
import { formatDuration } from '../../support/duration.ts';
import { explain } from '../../support/errors.ts';
import { excerpt } from '../../support/text.ts';
import type { ChannelSocket } from '../channel-socket.ts';
import { PodUnreachable } from '../errors.ts';
import { openChannelSocket } from '../open.ts';
import type { PodRef } from '../protocol.ts';
import { spdyForPort } from '../wire/spdy-offers.ts';
import { listenOnLoopback, type ForwardedPort, type PortListener } from './listen.ts';
import type { PortMapping } from './port-mappings.ts';
import { relay } from './relay.ts';

/** How long a new connection waits for a running pod, and for the API server. */
const CONNECT_TIMEOUT_MS = 30_000;
const RETRY_MS = 1000;
/** A browser opens many connections, which all fail alike. */
const REPEAT_WARNING_MS = 30_000;
const DRAIN_MS = 5000;

export type ForwarderOptions = {
  /** Resolves to the current pod, once one runs. */
  findPod(signal: AbortSignal): Promise<PodRef>;
  /** Says why a connection failed. Forwarding goes on. */
  warn(message: string): void;
  signal: AbortSignal;
};

/** Listens on local ports, and gives each connection a stream of its own to the pod that is current. */
export class Forwarder {
  readonly #cluster: Cluster;
  readonly #options: ForwarderOptions;
  readonly #scope: AbortScope;
  readonly #connections = new Set<Promise<void>>();
  readonly #warnedAt = new Map<string, number>();
  #listeners: PortListener[] = [];

  constructor(cluster: Cluster, options: ForwarderOptions) {
    this.#cluster = cluster;
    this.#options = options;
    this.#scope = new AbortScope(options.signal);
  }

  async listen(mappings: readonly PortMapping[]): Promise<ForwardedPort[]> {
    this.#listeners = await listenOnLoopback(mappings, (client, remote) => {
      const connection = this.#serve(client, remote).finally(() => this.#connections.delete(connection));
      this.#connections.add(connection);
    });
    for (const { server, port } of this.#listeners) {
      server.on('error', (error) => this.#warn(`cannot accept a connection on ${port.url}: ${explain(error)}`));
    }
    return this.#listeners.map(({ port }) => port);
  }

  /** Frees the ports. Unless the signal has aborted, open connections get a moment to deliver the pod's last bytes. */
  async close(): Promise<void> {
    for (const { server } of this.#listeners) server.close();
    await this.#cluster.clock.waitAtMost(DRAIN_MS, Promise.all(this.#connections));
    this.#scope.close();
    await Promise.all(this.#connections);
  }

  /** Never rejects. Unless the pod closed the connection the client is reset, so that it cannot take a broken connection for a whole reply. */
  async #serve(client: Socket, port: number): Promise<void> {
    const scope = new AbortScope(this.#scope.signal);
    const { signal } = scope;
    client.on('error', (error) => scope.abort(error));
    try {
      const { socket, pod } = await this.#open(port, scope);
      const end = await relay(client, socket, this.#cluster.clock, signal);
      if (end.kind === 'failed') throw new Error(describeNodeError(end.message, pod));
      if (end.kind === 'silent') return void client.resetAndDestroy();
      await once(client.end(), 'finish', { signal });
      client.destroy();
    } catch (error) {
      const isExpected = client.destroyed || this.#scope.signal.aborted;
      if (isExpected) noteIgnored(`forward a connection to port ${port}`, error);
      else this.#warn(`a connection to port ${port} failed: ${explain(error)}`);
      client.resetAndDestroy();
    } finally {
      scope.close();
    }
  }

  async #open(port: number, scope: AbortScope): Promise<{ socket: ChannelSocket; pod: string }> {
    const { clock } = this.#cluster;
    const { signal } = scope;
    const limit = formatDuration(CONNECT_TIMEOUT_MS);
    let problem = `no pod was running for ${limit}`;
    const cancelTimer = clock.setTimer(CONNECT_TIMEOUT_MS, () => scope.abort(new Error(problem)));
    try {
      for (; ; await clock.sleep(RETRY_MS, signal)) {
        const pod = await this.#options.findPod(signal);
        problem = `pod ${pod.pod} could not be reached for ${limit}`;
        try {
          const request = { subresource: 'portforward', query: { ports: port }, spdy: spdyForPort(port) } as const;
          return { socket: await openChannelSocket(this.#cluster, pod, request, signal), pod: pod.pod };
        } catch (error) {
          // The watch may not have reported the pod's end yet.
          if (!(error instanceof PodUnreachable)) throw error;
          problem = error.message;
        }
      }
    } finally {
      cancelTimer();
    }
  }

  #warn(message: string): void {
    const now = this.#cluster.clock.now();
    for (const [earlier, at] of this.#warnedAt) if (now - at >= REPEAT_WARNING_MS) this.#warnedAt.delete(earlier);
    if (this.#warnedAt.has(message)) return;
    this.#warnedAt.set(message, now);
    this.#options.warn(message);
  }
}

/** The runtime's message has the sandbox's id and each connection's own port, with the cause last. */
function describeNodeError(message: string, pod: string): string {
  if (/connection refused/i.test(message)) return `nothing listens on it at localhost in pod ${pod}`;
  return `${excerpt(message.trim().split(': ').at(-1) ?? '')} in pod ${pod}`;
}
