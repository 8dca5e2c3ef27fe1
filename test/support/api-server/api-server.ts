import { type IncomingMessage, STATUS_CODES } from 'node:http';
import http2, { type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { Socket } from 'node:net';
import type { Clock } from '../../../src/support/clock.ts';
import { listen, loopbackCertificate, loopbackKubeconfig } from '../loopback.ts';
import type { Sandbox } from '../sandbox.ts';
import { TRACE_NAMESPACE } from '../traces.ts';
import { acceptSpdy, acceptWebSocket } from './accept-stream.ts';
import { Backend } from './backend.ts';
import type { Interceptor } from './faults.ts';
import type { PodStream } from './pod-stream.ts';
import { type ReceivedRequest, type Reply, type RequestPattern, matches, readRequest } from './request.ts';
import { route } from './routes.ts';
import { SPDY, V4, V5 } from './stream-links.ts';

type Interception = { pattern: RequestPattern; interceptor: Interceptor; times: number };

/** An API server on the loopback address. It serves what it is fed, records every request, and fails on demand. */
export class ApiServer extends Backend {
  port = 0;
  /** Every request so far, oldest first. */
  readonly requests: ReceivedRequest[] = [];
  /** Without `SPDY`, it is behind a proxy that passes only WebSockets. Without `V5`, it is older than 1.30. */
  streamProtocols = [SPDY, V5, V4];
  readonly #streamHandlers = new Map<string, (stream: PodStream) => unknown>();
  readonly #interceptions = new Set<Interception>();
  readonly #denials = new Set<{ pattern: RequestPattern }>();
  readonly #sockets = new Set<Socket>();
  readonly #tlsSockets = new Set<Socket>();
  #isDown = false;
  #bytesOfClosed = 0;

  /** Serves until the sandbox closes, and writes its kubeconfig, whose namespace is `ml`. */
  static async start(sandbox: Sandbox, { clock }: { clock?: Clock } = {}): Promise<ApiServer> {
    const server = new ApiServer(clock);
    const certificate = loopbackCertificate();
    // The stream limit is kube-apiserver's.
    const options = {
      ...certificate,
      allowHTTP1: true,
      maxSessionMemory: 2000,
      settings: { maxConcurrentStreams: 100 },
    };
    const listener = http2.createSecureServer(options, (request, response) => {
      server.#answer(request, response).catch((error: Error) => response.writeHead(500).end(error.stack ?? ''));
    });
    listener.on('connection', (socket: Socket) => {
      server.#sockets.add(socket.setNoDelay().on('close', () => server.#sockets.delete(socket)));
      socket.on('close', () => (server.#bytesOfClosed += socket.bytesWritten));
      if (server.#isDown) socket.destroy();
    });
    listener.on('upgrade', (request, socket, head) => void server.#upgrade(request, socket, head));
    listener.on('secureConnection', (socket: Socket) => {
      server.#tlsSockets.add(socket.on('close', () => server.#tlsSockets.delete(socket)));
    });
    server.port = await listen(listener);
    sandbox.onClose(() => {
      listener.close();
      server.goDown();
    });
    const parts = { user: { token: 'anything' }, namespace: TRACE_NAMESPACE };
    sandbox.write('kubeconfig', loopbackKubeconfig(server.port, certificate.cert, parts));
    return server;
  }

  /** The requests so far that match. */
  received(pattern: RequestPattern): ReceivedRequest[] {
    return this.requests.filter((request) => matches(pattern, request));
  }

  /** Each request so far to change an object, dry runs aside, such as `delete jobs train`. It may have failed. */
  get writes(): string[] {
    return this.received('create,update,patch,delete')
      .filter(({ resource, isDryRun }) => !isDryRun && !resource.startsWith('selfsubject'))
      .map(({ verb, resource, name }) => `${verb} ${resource} ${name}`);
  }

  /** All that has been sent to clients, TLS and headers included. */
  get bytesSent(): number {
    return this.#bytesOfClosed + [...this.#sockets].reduce((sum, { bytesWritten }) => sum + bytesWritten, 0);
  }

  get openWatches(): number {
    return this.watches.size;
  }

  /** Has `interceptor` answer the next `times` requests that match. Returns a function that removes it. */
  intercept(pattern: RequestPattern, interceptor: Interceptor, { times = Infinity } = {}): () => void {
    const interception = { pattern, interceptor, times };
    this.#interceptions.add(interception);
    return () => this.#interceptions.delete(interception);
  }

  /** Takes a permission away, as in `deny('list,watch pods')`. Returns a function that gives it back. */
  deny(pattern: RequestPattern): () => void {
    const denial = { pattern };
    this.#denials.add(denial);
    return () => this.#denials.delete(denial);
  }

  /** Plays the pod's part in each stream from now on. Returns the streams, as they come. */
  onStream(subresource: 'exec' | 'attach' | 'portforward', handler?: (stream: PodStream) => unknown): PodStream[] {
    const streams: PodStream[] = [];
    this.#streamHandlers.set(`pods/${subresource}`, (stream) => (streams.push(stream), handler?.(stream)));
    return streams;
  }

  /** Resets the open watches of one resource, or of all. */
  cutWatches(resource?: string): void {
    for (const watch of this.watches) if (watch.resource === (resource ?? watch.resource)) watch.cut();
  }

  /** Closes every connection, and each new one until `comeBack`. */
  goDown(): void {
    this.#isDown = true;
    // Node can crash if the TCP socket under an HTTP/2 session is destroyed first (nodejs/node#49307).
    for (const socket of [...this.#tlsSockets, ...this.#sockets]) socket.destroy();
  }

  /** Accepts connections again after `goDown`. */
  comeBack(): void {
    this.#isDown = false;
  }

  async #answer(raw: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    let isClosed = false;
    response.once('close', () => (isClosed = true));
    const request = await readRequest(raw, this.clock.now());
    this.requests.push(request);
    const reply = await this.#serve(request, [...this.#interceptions]);
    if (isClosed) return;
    response.setHeader('date', new Date(this.clock.now()).toUTCString());
    if (typeof reply === 'function') return void (await reply(response));
    const headers = { 'content-type': 'application/json', ...reply.headers };
    response.writeHead(reply.code, headers).end(JSON.stringify(reply.body));
  }

  /** A handshake is a `get` of the subresource. A fault that would act on the response resets the connection. */
  async #upgrade(raw: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    socket.on('error', () => {});
    const request = await readRequest(raw as unknown as Http2ServerRequest, this.clock.now());
    this.requests.push(request);
    const reply = await this.#serve(request, [...this.#interceptions]);
    if (typeof reply === 'function') return void socket.destroy();
    const refuse = (code: number, body: string): void =>
      void socket.end(`HTTP/1.1 ${code} ${STATUS_CODES[code]}\r\nconnection: close\r\n\r\n${body}`);
    if (reply.code !== 200) return refuse(reply.code, JSON.stringify(reply.body));
    const isSpdy = raw.headers.upgrade === SPDY;
    const offered = isSpdy ? [SPDY] : raw.headers['sec-websocket-protocol']?.split(',');
    const protocol = this.streamProtocols.find((one) => offered?.includes(one));
    if (!protocol) return refuse(403, '');
    const stream = await (isSpdy ? acceptSpdy(request, raw) : acceptWebSocket(request, raw, head, protocol));
    this.#streamHandlers.get(request.resource)?.(stream);
  }

  /** The earliest interceptor comes first, and its `serve` leads to the next. */
  async #serve(request: ReceivedRequest, [first, ...rest]: Interception[]): Promise<Reply> {
    if (!first)
      return route(this, request, (asked) => ![...this.#denials].some(({ pattern }) => matches(pattern, asked)));
    const serve = (): Promise<Reply> => this.#serve(request, rest);
    if (!matches(first.pattern, request) || first.times-- <= 0) return serve();
    return first.interceptor(request, { serve, clock: this.clock });
  }
}
