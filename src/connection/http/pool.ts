import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { Dialer } from './dialer.ts';
import type { OutgoingRequest, RawReply } from './outgoing-request.ts';
import { Http1Client } from './http1-client.ts';
import { Http2Session } from './http2-session.ts';

const KIB = 1024;
const LARGE_WINDOW_STREAMS = 4;
/** Waiting for the server's own limit would cost the first requests a round trip. */
const STREAMS_BEFORE_SETTINGS = 8;
/** An exec is never sent twice, so it must not go out on a connection that may have died while idle. */
const MAX_SPARE_AGE_MS = 1000;

/** Connections whose streams have the same flow-control window: the bytes that each may have in flight or unread. */
type ConnectionTier = {
  readonly window: number;
  readonly maxStreams: number;
  activeStreams: number;
  sessions: Http2Session[];
  opening?: Promise<void>;
};

/** All connections that are made with one client certificate. */
export class Pool {
  readonly dialer: Dialer;
  readonly #control = createTier(4096 * KIB, Infinity);
  /** The window is set per connection. The first logs get large ones for speed, and 1,000 logs still fit in 40 MiB. */
  readonly #logs = [createTier(2048 * KIB, LARGE_WINDOW_STREAMS), createTier(64 * KIB, 100)];
  readonly #overflowLogs = createTier(16 * KIB, Infinity);
  #http1: Http1Client | undefined;
  #spare: Socket | undefined;

  constructor(dialer: Dialer) {
    this.dialer = dialer;
    if (!dialer.endpoint.tls) this.#http1 = new Http1Client(dialer);
  }

  async send(outgoing: OutgoingRequest): Promise<RawReply> {
    if (outgoing.upgrade) return this.#upgrade(outgoing);
    const tier = this.#tierFor(outgoing);
    tier.activeStreams++;
    try {
      const reply = await this.#sendIn(tier, outgoing);
      reply.body.once('close', () => tier.activeStreams--);
      return reply;
    } catch (error) {
      tier.activeStreams--;
      throw error;
    }
  }

  /** Keeps a connection for the next upgrade, for a moment. */
  async dialAhead(timeoutMs: number): Promise<void> {
    const [socket] = await Promise.all([this.dialer.dial(['http/1.1'], timeoutMs), import('./upgrade.ts')]);
    this.#spare = socket;
    setTimeout(() => this.#spare === socket && socket.destroy(), MAX_SPARE_AGE_MS).unref();
  }

  /** Closes connections as they become idle, so requests in flight finish. */
  retire(): void {
    for (const session of this.#sessions) session.retire();
    this.#http1?.dropIdle();
  }

  close(): void {
    for (const session of this.#sessions) session.destroy();
    this.#http1?.destroy();
    this.dialer.close();
  }

  get #sessions(): Http2Session[] {
    return [this.#control, ...this.#logs, this.#overflowLogs].flatMap(({ sessions }) => sessions);
  }

  /** On a connection of its own, since the API server upgrades only HTTP/1.1. */
  async #upgrade(outgoing: OutgoingRequest): Promise<RawReply> {
    const spare = this.#spare?.writable ? this.#spare : undefined;
    this.#spare = undefined;
    const [socket, { upgrade }] = await Promise.all([
      spare ?? this.dialer.dial(['http/1.1'], outgoing.responseTimeoutMs),
      import('./upgrade.ts'),
    ]);
    return upgrade(this.dialer, socket, outgoing);
  }

  #tierFor({ lane }: OutgoingRequest): ConnectionTier {
    if (lane === 'control') return this.#control;
    const tiers = lane === 'logs' ? this.#logs : this.#logs.slice(1);
    if (lane === 'logs-only' && this.#control.activeStreams < LARGE_WINDOW_STREAMS) return this.#control;
    return tiers.find(({ activeStreams, maxStreams }) => activeStreams < maxStreams) ?? this.#overflowLogs;
  }

  async #sendIn(tier: ConnectionTier, outgoing: OutgoingRequest): Promise<RawReply> {
    for (let waits = 0; ; waits++) {
      outgoing.signal.throwIfAborted();
      if (this.#http1) return this.#http1.send(outgoing);
      const usable = (tier.sessions = tier.sessions.filter((session) => session.isUsable));
      const free = usable.find((session) => session.hasCapacity);
      if (free) return free.send(outgoing);
      if (waits > 0 && usable.length === 0) throw new Error('the connection was closed');
      await (usable.find((session) => !session.isReady)?.ready ??
        (tier.opening ??= this.#open(tier, outgoing.responseTimeoutMs).finally(() => (tier.opening = undefined))));
    }
  }

  async #open(tier: ConnectionTier, timeoutMs: number): Promise<void> {
    const socket = (await this.dialer.dial(['h2', 'http/1.1'], timeoutMs)) as TLSSocket;
    if (socket.alpnProtocol !== 'h2') return (this.#http1 ??= new Http1Client(this.dialer)).adopt(socket);
    const assumedMaxStreams = tier.sessions.length === 0 ? STREAMS_BEFORE_SETTINGS : 0;
    tier.sessions.push(new Http2Session(socket, this.dialer.endpoint.url.origin, tier.window, assumedMaxStreams));
  }
}

function createTier(window: number, maxStreams: number): ConnectionTier {
  return { window, maxStreams, activeStreams: 0, sessions: [] };
}
