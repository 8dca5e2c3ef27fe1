import type { TLSSocket } from 'node:tls';
import type { Dialer } from './dialer.ts';
import type { Exchange, RawReply } from './exchange.ts';
import { Http1Client } from './http1-client.ts';
import { Http2Session } from './http2-session.ts';

const KIB = 1024;
const WIDE_LOGS = 4;
/** Waiting for the server's own limit would cost the first requests a round trip. */
const STREAMS_BEFORE_SETTINGS = 8;

/** Streams that share connections, and the bytes that each may have in flight or unread. */
type Tier = {
  readonly window: number;
  readonly places: number;
  taken: number;
  sessions: Http2Session[];
  opening?: Promise<void>;
};

/** All connections that are made with one client certificate. */
export class Pool {
  readonly dialer: Dialer;
  readonly #control = tier(4096 * KIB, Infinity);
  /** A window is fixed for a whole connection. So the first logs get wide ones, and a thousand still fit in 40 MiB. */
  readonly #logs = [tier(2048 * KIB, WIDE_LOGS), tier(64 * KIB, 100)];
  readonly #furtherLogs = tier(16 * KIB, Infinity);
  #http1: Http1Client | undefined;

  constructor(dialer: Dialer) {
    this.dialer = dialer;
    if (!dialer.endpoint.tls) this.#http1 = new Http1Client(dialer);
  }

  async send(exchange: Exchange): Promise<RawReply> {
    const chosen = this.#tierFor(exchange);
    chosen.taken++;
    try {
      const reply = await this.#sendIn(chosen, exchange);
      reply.body.once('close', () => chosen.taken--);
      return reply;
    } catch (error) {
      chosen.taken--;
      throw error;
    }
  }

  /** Lets running exchanges finish. */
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
    return [this.#control, ...this.#logs, this.#furtherLogs].flatMap(({ sessions }) => sessions);
  }

  #tierFor({ lane }: Exchange): Tier {
    if (lane === 'control') return this.#control;
    const tiers = lane === 'logs' ? this.#logs : this.#logs.slice(1);
    if (lane === 'logs-only' && this.#control.taken < WIDE_LOGS) return this.#control;
    return tiers.find(({ taken, places }) => taken < places) ?? this.#furtherLogs;
  }

  async #sendIn(chosen: Tier, exchange: Exchange): Promise<RawReply> {
    for (let waits = 0; ; waits++) {
      exchange.signal.throwIfAborted();
      if (this.#http1) return this.#http1.send(exchange);
      const usable = (chosen.sessions = chosen.sessions.filter((session) => session.isUsable));
      const free = usable.find((session) => session.hasRoom);
      if (free) return free.send(exchange);
      if (waits > 0 && usable.length === 0) throw new Error('the connection was closed');
      await (usable.find((session) => !session.isSettled)?.settled ??
        (chosen.opening ??= this.#open(chosen, exchange.answerWithinMs).finally(() => (chosen.opening = undefined))));
    }
  }

  async #open(chosen: Tier, withinMs: number): Promise<void> {
    const socket = (await this.dialer.dial(['h2', 'http/1.1'], withinMs)) as TLSSocket;
    if (socket.alpnProtocol !== 'h2') return (this.#http1 ??= new Http1Client(this.dialer)).adopt(socket);
    const assumedLimit = chosen.sessions.length === 0 ? STREAMS_BEFORE_SETTINGS : 0;
    chosen.sessions.push(new Http2Session(socket, this.dialer.endpoint.url.origin, chosen.window, assumedLimit));
  }
}

function tier(window: number, places: number): Tier {
  return { window, places, taken: 0, sessions: [] };
}
