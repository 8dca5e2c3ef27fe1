import { request, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import WebSocket from 'ws';
import type { Upgraded } from '../transport.ts';
import type { Dialer } from './dialer.ts';
import type { Endpoint } from './endpoint.ts';
import type { OutgoingRequest, RawReply, RequestHeaders } from './outgoing-request.ts';

/** Kubernetes sends at most 32 KiB in a message. */
const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

type Handshake = { path: string; headers: RequestHeaders; protocols: string[] };
type HandshakeReply = Omit<RawReply, 'version' | 'cancel'>;

/** Sends a handshake on one of the dialer's connections that nothing else has used. */
export async function upgrade(dialer: Dialer, socket: Socket, outgoing: OutgoingRequest): Promise<RawReply> {
  const cancel = (): void => void socket.destroy();
  outgoing.signal.addEventListener('abort', cancel);
  try {
    outgoing.signal.throwIfAborted();
    outgoing.onSent(true);
    const handshake = { ...dialer.addressHttp1(outgoing), protocols: [...(outgoing.upgrade?.protocols ?? [])] };
    const reply =
      outgoing.upgrade?.to === 'SPDY' ? toSpdy(socket, handshake) : toWebSocket(socket, handshake, dialer.endpoint);
    return { ...(await reply), version: 'HTTP/1.1', cancel };
  } catch (error) {
    cancel();
    throw error;
  }
}

function toWebSocket(
  socket: Socket,
  { path, headers, protocols }: Handshake,
  endpoint: Endpoint,
): Promise<HandshakeReply> {
  // The dialer has done any TLS, so to `ws` this is a plain connection.
  const webSocket = new WebSocket(`ws://${endpoint.url.host}`, protocols, {
    createConnection: () => socket,
    headers,
    perMessageDeflate: false,
    maxPayload: MAX_MESSAGE_BYTES,
    // Masks keep a proxy from mistaking the payload for HTTP. Under TLS no proxy sees it, and a zero mask saves a copy.
    generateMask: endpoint.tls && ((mask) => void mask.fill(0)),
    finishRequest(outgoing) {
      outgoing.path = path;
      outgoing.end();
    },
  });
  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    // Never removed, so that no later error is uncaught.
    webSocket.on('error', reject);
    webSocket.once('upgrade', (message) => (response = message));
    webSocket.once('open', () => {
      webSocket.pause();
      resolve(accepted(response, { socket, webSocket }));
    });
    webSocket.once('unexpected-response', (_request, refusal) => resolve(refused(refusal)));
  });
}

function toSpdy(socket: Socket, { path, headers, protocols }: Handshake): Promise<HandshakeReply> {
  const upgradeHeaders = { connection: 'Upgrade', upgrade: 'SPDY/3.1', 'x-stream-protocol-version': protocols };
  return new Promise((resolve, reject) => {
    request({ createConnection: () => socket, path, headers: { ...headers, ...upgradeHeaders } })
      .on('error', reject)
      .once('upgrade', (response, _socket, head) => {
        socket.pause().unshift(head);
        resolve(accepted(response, { socket }));
      })
      .once('response', (refusal) => resolve(refused(refusal)))
      .end();
  });
}

function accepted(response: IncomingMessage | undefined, upgraded: Upgraded): HandshakeReply {
  return { status: 101, headers: response?.headers ?? {}, body: Readable.from([]), upgraded };
}

function refused(body: IncomingMessage): HandshakeReply {
  // The body's reader gets the error.
  body.on('error', () => {});
  return { status: body.statusCode ?? 0, headers: body.headers, body };
}
