import { connect, type Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import type { ClientCertificate } from '../credentials/cache.ts';
import { basicAuthOf, type Endpoint } from './endpoint.ts';
import { describeFailure, timeoutError, startDeadline } from './errors.ts';
import type { OutgoingRequest } from './outgoing-request.ts';
import { hostOf, isSocks, portOf } from './proxy.ts';
import { proxySecureContext, startTls, secureContextFor } from './tls.ts';

/** Load balancers drop an idle connection after about a minute. */
const TCP_KEEP_ALIVE_MS = 15_000;
/** Node's default of 250 ms gives up on a working address when latency is high. */
const ADDRESS_ATTEMPT_TIMEOUT_MS = 2000;

/** Opens sockets to one server, through any proxy, with one client certificate. */
export class Dialer {
  readonly endpoint: Endpoint;
  readonly #certificate: ClientCertificate | undefined;
  readonly #sockets = new Set<Socket>();
  #context: SecureContext | undefined;
  #isClosed = false;

  constructor(endpoint: Endpoint, certificate: ClientCertificate | undefined) {
    this.endpoint = endpoint;
    this.#certificate = certificate;
  }

  /** Plain HTTP requests are forwarded by an HTTP proxy, without a CONNECT tunnel. */
  get #forwardingProxy(): URL | undefined {
    const { proxy, tls } = this.endpoint;
    return proxy && !tls && !isSocks(proxy) ? proxy : undefined;
  }

  get hasSockets(): boolean {
    return this.#sockets.size > 0;
  }

  /** The path and headers of an HTTP/1.1 request on one of these sockets. */
  addressHttp1({ path, headers }: OutgoingRequest): Pick<OutgoingRequest, 'path' | 'headers'> {
    const { url } = this.endpoint;
    const proxy = this.#forwardingProxy;
    const proxyAuth = proxy && basicAuthOf(proxy);
    return {
      path: proxy ? url.origin + path : path,
      headers: { host: url.host, ...headers, ...(proxyAuth && { 'proxy-authorization': proxyAuth }) },
    };
  }

  async dial(protocols: string[], timeoutMs: number): Promise<Socket> {
    if (this.#isClosed) throw new Error('the connection was closed');
    const { url, proxy } = this.endpoint;
    const firstHop = proxy ?? url;
    const tcp = connect({
      host: hostOf(firstHop),
      port: portOf(firstHop),
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: TCP_KEEP_ALIVE_MS,
      autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_TIMEOUT_MS,
    });
    this.#sockets.add(tcp);
    tcp.once('close', () => this.#sockets.delete(tcp));
    let timedOut = false;
    const cancelDeadline = startDeadline(timeoutMs, () => {
      timedOut = true;
      tcp.destroy();
    });
    try {
      return await Promise.race([this.#handshake(tcp, protocols), rejectOnClose(tcp)]);
    } catch (error) {
      tcp.destroy();
      throw timedOut ? timeoutError(timeoutMs) : error;
    } finally {
      cancelDeadline();
    }
  }

  close(): void {
    this.#isClosed = true;
    // After the HTTP/2 sessions, which also wait for this: Node can crash if their socket goes first (nodejs/node#49307).
    setImmediate(() => this.#sockets.forEach((socket) => socket.destroy()));
  }

  async #handshake(tcp: Socket, protocols: string[]): Promise<Socket> {
    const { proxy, tls } = this.endpoint;
    await waitForConnect(tcp, proxy);
    const socket = proxy ? await this.#throughProxy(tcp, proxy) : tcp;
    if (!tls) return socket;
    return startTls(socket, tls, (this.#context ??= secureContextFor(tls, this.#certificate)), protocols);
  }

  async #throughProxy(tcp: Socket, proxy: URL): Promise<Socket> {
    const { url, tls } = this.endpoint;
    const proxyTls = { authority: tls?.authority, serverName: hostOf(proxy), onUnverified: tls?.onUnverified };
    const socket = proxy.protocol === 'https:' ? await startTls(tcp, proxyTls, proxySecureContext(proxyTls), []) : tcp;
    if (this.#forwardingProxy) return socket;
    const { tunnel } = await import('./tunnel.ts');
    await tunnel(socket, proxy, url);
    return socket;
  }
}

/** The error listener is never removed, so that no later socket error is uncaught. */
function waitForConnect(socket: Socket, proxy: URL | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    socket.on('error', (error) =>
      reject(proxy ? new Error(`the proxy ${proxy.host}: ${describeFailure(error)}`) : error),
    );
    socket.once('connect', resolve);
  });
}

/** A handshake on a closed socket would hang. `setImmediate` lets a more specific error reject first. */
function rejectOnClose(socket: Socket): Promise<never> {
  return new Promise((_, reject) => {
    socket.once('close', () => setImmediate(() => reject(new Error('the connection was closed'))));
  });
}
