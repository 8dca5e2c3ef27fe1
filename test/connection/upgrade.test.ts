import { once } from 'node:events';
import { expect } from 'vitest';
import { WebSocketServer } from 'ws';
import { test } from '../support/fixtures.ts';
import { connectFrom, pluginUser, writeKubeconfig } from './connecting.ts';
import { proxyServer, webServer } from './servers.ts';

/** Accepts a handshake with the token `t2` alone, and greets at once. */
async function socketServer(sandbox, version) {
  const { server, port } = await webServer(sandbox, () => {}, { version });
  const handshakes = [];
  const verifyClient = ({ req }) => (handshakes.push(req), req.headers.authorization === 'Bearer t2');
  new WebSocketServer({ server, verifyClient }).on('connection', (webSocket) => webSocket.send('hello'));
  return { port, handshakes };
}

test.for(['http', 'socks5'])(
  'a WebSocket takes the %s proxy, the plugin and impersonation',
  async (scheme, { sandbox }) => {
    const { port, handshakes } = await socketServer(sandbox, 'HTTP/1.1');
    const proxy = await proxyServer(sandbox, scheme, port);
    const cluster = { server: `https://localhost:${port}/base`, 'proxy-url': `${scheme}://127.0.0.1:${proxy.port}` };
    writeKubeconfig(sandbox, port, { cluster, user: pluginUser(sandbox) });
    const { send } = await connectFrom(sandbox, { as: 'other' });

    const { upgraded } = await send('/exec?command=a', { webSocketProtocols: ['v5', 'v4'] });
    upgraded.webSocket.resume();
    expect(`${(await once(upgraded.webSocket, 'message'))[0]}`).toBe('hello');
    expect(proxy.asked).toEqual([`localhost:${port}`, `localhost:${port}`]);
    expect(handshakes.map(({ url, headers }) => [url, headers.authorization, headers['impersonate-user']])).toEqual([
      ['/base/exec?command=a', 'Bearer t1', 'other'],
      ['/base/exec?command=a', 'Bearer t2', 'other'],
    ]);
  },
);
