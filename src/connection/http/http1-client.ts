import { Agent, request, type ClientRequestArgs } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Dialer } from './dialer.ts';
import type { OutgoingRequest, RawReply } from './outgoing-request.ts';
import { ReplayableError } from './errors.ts';

/** Many load balancers silently drop a connection that has been idle for a minute. */
const IDLE_TIMEOUT_MS = 30_000;

type ConnectionArgs = ClientRequestArgs & { outgoing?: OutgoingRequest };

/** HTTP/1.1 with keep-alive, one connection for each request in flight. */
export class Http1Client extends Agent {
  readonly #dialer: Dialer;
  readonly #adopted = new Set<Socket>();

  constructor(dialer: Dialer) {
    super({ keepAlive: true, timeout: IDLE_TIMEOUT_MS });
    this.#dialer = dialer;
  }

  /** Takes over a socket that was opened for HTTP/2, but on which the server chose HTTP/1.1. */
  adopt(socket: Socket): void {
    this.#adopted.add(socket);
    socket.once('close', () => this.#adopted.delete(socket));
  }

  send(outgoing: OutgoingRequest): Promise<RawReply> {
    return new Promise((resolve, reject) => {
      let isSent = false;
      const clientRequest = request(this.#optionsFor(outgoing));
      const abort = (): void => {
        clientRequest.destroy();
        this.dropIdle();
      };
      outgoing.signal.addEventListener('abort', abort);
      clientRequest.once('socket', () => {
        isSent = true;
        outgoing.onSent(true);
      });
      clientRequest.on('error', (error: NodeJS.ErrnoException) => {
        if (isSent) this.dropIdle();
        // A server may close an idle connection just as it is used again.
        const isStale = clientRequest.reusedSocket && outgoing.method === 'GET' && error.code === 'ECONNRESET';
        reject(isStale ? new ReplayableError('connection reset') : error);
      });
      clientRequest.once('response', (stream) => {
        // The body's reader gets the error. This listener only keeps it from being uncaught before then.
        stream.on('error', () => {}).once('close', () => stream.complete || this.dropIdle());
        const cancel = (): void => (stream.complete ? void stream.destroy() : abort());
        const { statusCode: status = 0, headers } = stream;
        resolve({ status, headers, version: 'HTTP/1.1', body: stream, cancel });
      });
      clientRequest.end(outgoing.body);
    });
  }

  /** Whatever broke one connection has probably broken the idle ones too. */
  dropIdle(): void {
    for (const socket of [...this.#adopted, ...Object.values(this.freeSockets).flat()]) socket?.destroy();
    this.#adopted.clear();
  }

  override createConnection(
    { outgoing }: ConnectionArgs,
    done?: (error: Error | null, socket: Duplex) => void,
  ): Duplex | undefined {
    const [adopted] = this.#adopted;
    if (adopted) {
      this.#adopted.delete(adopted);
      return adopted;
    }
    this.#dialer.dial(['http/1.1'], outgoing?.responseTimeoutMs ?? IDLE_TIMEOUT_MS).then(
      (socket) => done?.(null, socket),
      (error: Error) => (done as (error: Error) => void)(error),
    );
    return undefined;
  }

  #optionsFor(outgoing: OutgoingRequest): ConnectionArgs {
    return { agent: this, outgoing, method: outgoing.method, ...this.#dialer.addressHttp1(outgoing) };
  }
}
