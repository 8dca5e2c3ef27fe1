import { connect, type Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import type { ClientCertificate } from '../credentials/cache.ts';
import type { Endpoint } from './endpoint.ts';
import { describeFailure, noAnswer, startDeadline } from './failures.ts';
import { hostOf, isSocks, portOf } from './proxy.ts';
import { proxyContext, secure, secureContext } from './secure.ts';

/** Load balancers forget a quiet connection after a minute or so. */
const TCP_KEEP_ALIVE_MS = 15_000;
/** Node's quarter of a second gives up on a good address over a slow link. */
const NEXT_ADDRESS_AFTER_MS = 2000;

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

  /** An HTTP proxy is handed plain requests whole, and not asked for a tunnel. */
  get forwardingProxy(): URL | undefined {
    const { proxy, tls } = this.endpoint;
    return proxy && !tls && !isSocks(proxy) ? proxy : undefined;
  }

  get hasSockets(): boolean {
    return this.#sockets.size > 0;
  }

  async dial(protocols: string[], withinMs: number): Promise<Socket> {
    if (this.#isClosed) throw new Error('the connection was closed');
    const { url, proxy } = this.endpoint;
    const hop = proxy ?? url;
    const tcp = connect({
      host: hostOf(hop),
      port: portOf(hop),
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: TCP_KEEP_ALIVE_MS,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
    });
    this.#sockets.add(tcp);
    tcp.once('close', () => this.#sockets.delete(tcp));
    let isLate = false;
    const cancelDeadline = startDeadline(withinMs, () => {
      isLate = true;
      tcp.destroy();
    });
    try {
      return await Promise.race([this.#shakeHands(tcp, protocols), closed(tcp)]);
    } catch (error) {
      tcp.destroy();
      throw isLate ? noAnswer(withinMs) : error;
    } finally {
      cancelDeadline();
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  async #shakeHands(tcp: Socket, protocols: string[]): Promise<Socket> {
    const { proxy, tls } = this.endpoint;
    await connected(tcp, proxy);
    const link = proxy ? await this.#throughProxy(tcp, proxy) : tcp;
    if (!tls) return link;
    return secure(link, tls, (this.#context ??= secureContext(tls, this.#certificate)), protocols);
  }

  async #throughProxy(tcp: Socket, proxy: URL): Promise<Socket> {
    const { url, tls } = this.endpoint;
    const trust = { authority: tls?.authority, serverName: hostOf(proxy), onUnverified: tls?.onUnverified };
    const link = proxy.protocol === 'https:' ? await secure(tcp, trust, proxyContext(trust), []) : tcp;
    if (this.forwardingProxy) return link;
    const { tunnel } = await import('./tunnel.ts');
    await tunnel(link, proxy, url);
    return link;
  }
}

/** The listener for errors stays, so that none is ever uncaught. */
function connected(socket: Socket, proxy: URL | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    socket.on('error', (error) =>
      reject(proxy ? new Error(`the proxy ${proxy.host}: ${describeFailure(error)}`) : error),
    );
    socket.once('connect', resolve);
  });
}

/** A step that starts on a closed socket would wait for ever. One that saw it close gets to say why first. */
function closed(socket: Socket): Promise<never> {
  return new Promise((_, reject) => {
    socket.once('close', () => setImmediate(() => reject(new Error('the connection was closed'))));
  });
}
