import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { WebSocketServer } from 'ws';
import { test } from '../support/fixtures.ts';
import { until } from '../support/until.ts';
import { connectFrom, pluginUser, writeKubeconfig } from './connecting.ts';
import { proxyServer, webServer } from './servers.ts';

/** Accepts a handshake with the token `t2` alone, and greets at once. */
async function socketServer(sandbox, version) {
  const { server, port } = await webServer(sandbox, () => {}, { version });
  const handshakes = [];
  const verifyClient = ({ req }) => (handshakes.push(req), req.headers.authorization === 'Bearer t2');
  new WebSocketServer({ server, verifyClient }).on('connection', (webSocket) => webSocket.send('hello'));
  return { server, port, handshakes };
}

test.for(['http', 'socks5'])(
  'a WebSocket takes the %s proxy, the plugin and impersonation',
  async (scheme, { sandbox }) => {
    const { port, handshakes } = await socketServer(sandbox, 'HTTP/1.1');
    const proxy = await proxyServer(sandbox, scheme, port);
    const cluster = { server: `https://localhost:${port}/base`, 'proxy-url': `${scheme}://127.0.0.1:${proxy.port}` };
    writeKubeconfig(sandbox, port, { cluster, user: pluginUser(sandbox) });
    const { send } = await connectFrom(sandbox, { as: 'other' });

    const { upgraded } = await send('/exec?command=a', { upgrade: { to: 'WebSocket', protocols: ['v5', 'v4'] } });
    upgraded.webSocket.resume();
    expect(`${(await once(upgraded.webSocket, 'message'))[0]}`).toBe('hello');
    expect(proxy.asked).toEqual([`localhost:${port}`, `localhost:${port}`]);
    expect(handshakes.map(({ url, headers }) => [url, headers.authorization, headers['impersonate-user']])).toEqual([
      ['/base/exec?command=a', 'Bearer t1', 'other'],
      ['/base/exec?command=a', 'Bearer t2', 'other'],
    ]);
  },
);

test.for(['http', 'socks5'])('SPDY takes the %s proxy, the plugin and impersonation', async (scheme, { sandbox }) => {
  const { server, port } = await webServer(sandbox, () => {}, { version: 'HTTP/1.1' });
  const handshakes = [];
  server.on('upgrade', ({ method, url, headers }, socket) => {
    const names = ['upgrade', 'x-stream-protocol-version', 'authorization', 'impersonate-user'];
    handshakes.push([method, url, ...names.map((name) => headers[name])].join(' '));
    if (headers.authorization !== 'Bearer t2') return socket.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
    socket.end('HTTP/1.1 101 Switching Protocols\r\nconnection: Upgrade\r\nupgrade: SPDY/3.1\r\n\r\nhello');
  });
  const proxy = await proxyServer(sandbox, scheme, port);
  const cluster = { server: `https://localhost:${port}/base`, 'proxy-url': `${scheme}://127.0.0.1:${proxy.port}` };
  writeKubeconfig(sandbox, port, { cluster, user: pluginUser(sandbox) });
  const { send } = await connectFrom(sandbox, { as: 'other' });

  const { upgraded } = await send('/exec?command=a', { upgrade: { to: 'SPDY', protocols: ['v4'] } });
  expect(await text(upgraded.socket)).toBe('hello');
  expect(proxy.asked).toEqual([`localhost:${port}`, `localhost:${port}`]);
  expect(handshakes).toEqual(['t1', 't2'].map((token) => `GET /base/exec?command=a SPDY/3.1 v4 Bearer ${token} other`));
});

test('an upgrade takes a connection that was dialled ahead, unless that has been idle', async ({ sandbox }) => {
  const { server, port, handshakes } = await socketServer(sandbox, 'HTTP/1.1');
  const sockets = [];
  server.on('secureConnection', (socket) => sockets.push(socket));
  writeKubeconfig(sandbox, port, { user: { token: 't2' } });
  const { transport, send } = await connectFrom(sandbox);
  const dialAhead = () => transport.dialAhead(30_000, new AbortController().signal);
  const open = () => send('/exec', { upgrade: { to: 'WebSocket', protocols: ['v4'] } });

  await dialAhead();
  await Promise.all([open(), open()]);
  expect(sockets).toHaveLength(2);
  await dialAhead();
  await until(() => sockets[2]?.destroyed);
  await open();
  expect(handshakes.map(({ socket }) => sockets.indexOf(socket))).toEqual([0, 1, 3]);
  expect(sockets[0].destroyed).toBe(false);
});
