import type { IncomingMessage } from 'node:http';
import { WebSocketServer } from 'ws';
import { PodStream } from './pod-stream.ts';
import { isOn, type ReceivedRequest } from './request.ts';
import { SPDY, SpdyLink, V4, WebSocketLink } from './stream-links.ts';

export function acceptWebSocket(
  request: ReceivedRequest,
  raw: IncomingMessage,
  head: Buffer,
  protocol: string,
): Promise<PodStream> {
  const acceptor = new WebSocketServer({ noServer: true, handleProtocols: () => protocol });
  return new Promise((resolve) =>
    acceptor.handleUpgrade(raw, raw.socket, head, (webSocket) => {
      const stream = new PodStream(new WebSocketLink(webSocket), request);
      if (request.resource === 'pods/portforward') {
        stream.port = Number(request.query.get('ports'));
        for (const channel of [0, 1]) void stream.send(channel, Buffer.of(stream.port % 256, stream.port >> 8));
      } else void stream.send(1, '');
      resolve(stream);
    }),
  );
}

/** As a runtime does, it waits for just the streams that the request needs. */
export function acceptSpdy(request: ReceivedRequest, { socket, headers }: IncomingMessage): Promise<PodStream> {
  const isPort = request.resource === 'pods/portforward';
  if (headers['x-stream-protocol-version'] !== (isPort ? 'portforward.k8s.io' : V4)) socket.destroy();
  socket.write(`HTTP/1.1 101 Switching Protocols\r\nconnection: Upgrade\r\nupgrade: ${SPDY}\r\n\r\n`);
  const standard = ['stdin', 'stdout', 'stderr'].map((type) => isOn(request.query, type) && type);
  const link = new SpdyLink(socket, [...(isPort ? ['data'] : standard), 'error']);
  const stream = new PodStream(link, request);
  return new Promise((resolve) =>
    link.once('ready', () => {
      if (isPort) stream.port = Number(link.streams.get('data')?.headers.port);
      resolve(stream);
    }),
  );
}
