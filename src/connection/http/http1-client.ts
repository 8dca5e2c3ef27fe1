import { Agent, request, type ClientRequestArgs } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Dialer } from './dialer.ts';
import { loginHeader } from './endpoint.ts';
import type { Exchange, RawReply } from './exchange.ts';
import { Replayable } from './failures.ts';

/** Below the minute after which many load balancers drop a connection without a word. */
const IDLE_MS = 30_000;

type Options = ClientRequestArgs & { exchange?: Exchange };

/** HTTP/1.1 with keep-alive, one connection for each request in flight. */
export class Http1Client extends Agent {
  readonly #dialer: Dialer;
  readonly #spares = new Set<Socket>();

  constructor(dialer: Dialer) {
    super({ keepAlive: true, timeout: IDLE_MS });
    this.#dialer = dialer;
  }

  /** Takes over a socket that was opened in the hope of HTTP/2. */
  adopt(socket: Socket): void {
    this.#spares.add(socket);
    socket.once('close', () => this.#spares.delete(socket));
  }

  send(exchange: Exchange): Promise<RawReply> {
    return new Promise((resolve, reject) => {
      const outgoing = request(this.#optionsFor(exchange));
      const abandon = (): void => {
        outgoing.destroy();
        this.dropIdle();
      };
      exchange.signal.addEventListener('abort', abandon);
      outgoing.once('socket', () => (exchange.isSent = true));
      outgoing.on('error', (error: NodeJS.ErrnoException) => {
        if (exchange.isSent) this.dropIdle();
        // A server may close an idle connection just as it is used again.
        const isStale = outgoing.reusedSocket && exchange.method === 'GET' && error.code === 'ECONNRESET';
        reject(isStale ? new Replayable('connection reset') : error);
      });
      outgoing.once('response', (stream) => {
        stream.on('error', () => {}).once('close', () => stream.complete || this.dropIdle());
        const cancel = (): void => (stream.complete ? void stream.destroy() : abandon());
        const { statusCode: status = 0, headers } = stream;
        resolve({ status, headers, version: 'HTTP/1.1', body: stream, cancel });
      });
      outgoing.end(exchange.body);
    });
  }

  /** Whatever silenced one connection has probably taken the idle ones too. */
  dropIdle(): void {
    for (const socket of [...this.#spares, ...Object.values(this.freeSockets).flat()]) socket?.destroy();
    this.#spares.clear();
  }

  override createConnection(
    { exchange }: Options,
    done?: (error: Error | null, socket: Duplex) => void,
  ): Duplex | undefined {
    const [spare] = this.#spares;
    if (spare) {
      this.#spares.delete(spare);
      return spare;
    }
    this.#dialer.dial(['http/1.1'], exchange?.answerWithinMs ?? IDLE_MS).then(
      (socket) => done?.(null, socket),
      (error: Error) => (done as (error: Error) => void)(error),
    );
    return undefined;
  }

  #optionsFor(exchange: Exchange): Options {
    const { url } = this.#dialer.endpoint;
    const proxy = this.#dialer.forwardingProxy;
    const login = proxy && loginHeader(proxy);
    return {
      agent: this,
      exchange,
      method: exchange.method,
      path: proxy ? url.origin + exchange.path : exchange.path,
      headers: { host: url.host, ...exchange.headers, ...(login && { 'proxy-authorization': login }) },
    };
  }
}
