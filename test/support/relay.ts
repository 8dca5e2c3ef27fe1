import https from 'node:https';
import net from 'node:net';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { Exchange, type Upstream } from './exchange.ts';
import { listen, loopbackCertificate } from './loopback.ts';

type Link = { near: net.Socket; far: net.Socket; stalled?: boolean };

/** A loopback relay in front of an API server, which fails as networks and proxies do. */
export class Relay {
  port = 0;
  /** While true, new connections are reset. */
  refusing = false;
  /** The rate of each connection, towards the client. */
  bytesPerSecond = Infinity;
  #upstream: Upstream;
  #target: { host: string; port: number };
  #links = new Set<Link>();
  #servers: net.Server[] = [];

  constructor(upstream: Upstream) {
    this.#upstream = upstream;
    this.#target = { host: upstream.server.hostname, port: Number(upstream.server.port || 443) };
  }

  /** What a client must trust, whether or not the relay intercepts. */
  get authority(): string {
    return this.#upstream.authority + loopbackCertificate().cert;
  }

  async open(): Promise<void> {
    this.port = await this.#listen(net.createServer({ noDelay: true }, (near) => this.#link(near)));
  }

  /** Resets every open connection. */
  cut(): void {
    for (const { near } of this.#links) if (!near.destroyed) reset(near);
  }

  /** Leaves every open connection open and silent for ever, as a load balancer that forgot it does. */
  stall(): void {
    for (const link of this.#links) {
      link.stalled = true;
      link.near.unpipe(link.far).resume();
      link.far.unpipe(link.near).resume();
    }
  }

  /** From the next connection on, ends TLS here as an HTTP/1.1 proxy does, and hands over each request. */
  async intercept(handle: (exchange: Exchange) => unknown): Promise<void> {
    const server = https.createServer(loopbackCertificate(), (request, response) => {
      handle(new Exchange(request, response, this.#upstream));
    });
    this.#target = { host: '127.0.0.1', port: await this.#listen(server) };
  }

  /** From the next connection on, it is an HTTP/1.1 proxy that upgrades only to a WebSocket. */
  async refuseSpdy(): Promise<void> {
    const upstream = { ...this.#target, ca: this.#upstream.authority };
    const server = tls.createServer({ ...loopbackCertificate(), noDelay: true }, (near) => {
      near.on('error', () => {});
      near.once('data', (head) => {
        if (/^upgrade: SPDY/im.test(`${head}`)) return void near.end('HTTP/1.1 403 Forbidden\r\n\r\n');
        near.pause().unshift(head);
        pipeline(near, tls.connect(upstream), near, () => {});
      });
    });
    this.#target = { host: '127.0.0.1', port: await this.#listen(server) };
  }

  close(): void {
    this.cut();
    for (const server of this.#servers) server.close();
  }

  #listen(server: net.Server): Promise<number> {
    this.#servers.push(server);
    return listen(server);
  }

  #link(near: net.Socket): void {
    near.on('error', () => {});
    if (this.refusing) return reset(near);
    const far = net.connect({ ...this.#target, noDelay: true });
    const link: Link = { near, far };
    this.#links.add(link);
    near.pipe(far).pipe(near);
    far.on('data', ({ length }) => {
      if (this.bytesPerSecond === Infinity) return;
      far.pause();
      setTimeout(() => far.resume(), (length / this.bytesPerSecond) * 1000);
    });
    near.on('close', () => this.#links.delete(link) && far.destroy());
    far.on('error', () => link.stalled || near.destroy());
  }
}

/** Node cannot reset a socket that is already shutting down. */
function reset(socket: net.Socket): void {
  if (socket.writableEnded) socket.destroy();
  else socket.resetAndDestroy();
}
