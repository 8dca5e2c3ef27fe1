import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import WebSocket from 'ws';
import type { Dialer } from './dialer.ts';
import { basicAuthOf } from './endpoint.ts';
import type { OutgoingRequest, RawReply } from './outgoing-request.ts';

/** Kubernetes sends at most 32 KiB in a message. */
const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

/** Sends a WebSocket handshake on a connection of its own. The API server upgrades only HTTP/1.1. */
export async function upgrade(dialer: Dialer, outgoing: OutgoingRequest): Promise<RawReply> {
  const socket = await dialer.dial(['http/1.1'], outgoing.responseTimeoutMs);
  const cancel = (): void => void socket.destroy();
  outgoing.signal.addEventListener('abort', cancel);
  try {
    outgoing.signal.throwIfAborted();
    outgoing.onSent(true);
    return { ...(await handshake(dialer, socket, outgoing)), version: 'HTTP/1.1', cancel };
  } catch (error) {
    cancel();
    throw error;
  }
}

function handshake(
  { endpoint, forwardingProxy: proxy }: Dialer,
  socket: Socket,
  { path, headers, webSocketProtocols = [] }: OutgoingRequest,
): Promise<Omit<RawReply, 'version' | 'cancel'>> {
  const proxyAuth = proxy && basicAuthOf(proxy);
  // The dialer has done any TLS, so to `ws` this is a plain connection.
  const webSocket = new WebSocket(`ws://${endpoint.url.host}`, [...webSocketProtocols], {
    createConnection: () => socket,
    headers: { host: endpoint.url.host, ...headers, ...(proxyAuth && { 'proxy-authorization': proxyAuth }) },
    perMessageDeflate: false,
    maxPayload: MAX_MESSAGE_BYTES,
    // Masks keep a proxy from mistaking the payload for HTTP. Under TLS no proxy sees it, and a zero mask saves a copy.
    generateMask: endpoint.tls && ((mask) => void mask.fill(0)),
    finishRequest(request) {
      request.path = proxy ? endpoint.url.origin + path : path;
      request.end();
    },
  });
  return new Promise((resolve, reject) => {
    let accepted: IncomingMessage | undefined;
    // Never removed, so that no later error is uncaught.
    webSocket.on('error', reject);
    webSocket.once('upgrade', (response) => (accepted = response));
    webSocket.once('open', () => {
      webSocket.pause();
      resolve({
        status: 101,
        headers: accepted?.headers ?? {},
        body: Readable.from([]),
        upgraded: { webSocket, socket },
      });
    });
    webSocket.once('unexpected-response', (_request, body) => {
      // The body's reader gets the error.
      body.on('error', () => {});
      resolve({ status: body.statusCode ?? 0, headers: body.headers, body });
    });
  });
}
