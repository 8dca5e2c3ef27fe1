import net from 'node:net';
import { gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { NetworkError } from '../../src/connection/transport.ts';
import { test } from '../support/fixtures.ts';
import { until } from '../support/until.ts';
import { connectFrom, textOf, writeKubeconfig } from './connecting.ts';
import { proxyServer, serve, webServer } from './servers.ts';

const lost = (mayHaveArrived) => ({ name: 'NetworkError', mayHaveArrived });

describe.each(['HTTP/2', 'HTTP/1.1'])('%s', (version) => {
  async function start(sandbox, handle) {
    const server = await webServer(sandbox, handle, { version });
    writeKubeconfig(sandbox, server.port);
    return { ...server, ...(await connectFrom(sandbox)) };
  }

  test('carries bodies and headers both ways, on one connection', async ({ sandbox }) => {
    const { send, sockets } = await start(sandbox, (request, response) => {
      request.pipe(response.writeHead(201, { warning: ['a', 'b'] }));
    });
    for (const text of ['first', 'é'.repeat(1e6)]) {
      const reply = await send('/', { method: 'POST', body: Buffer.from(text) });
      expect(reply).toMatchObject({ status: 201, pinged: version === 'HTTP/2', headers: { warning: 'a, b' } });
      expect(await textOf(reply)).toBe(text);
    }
    expect(sockets).toHaveLength(1);
  });

  test('a reply without a body ends cleanly', async ({ sandbox }) => {
    const { text } = await start(sandbox, (_, response) => response.writeHead(204).end());
    expect(await text()).toBe('');
  });

  test.for([
    ['the stream is reset', (_, response) => response.destroy()],
    ['the connection is reset', ([socket]) => socket.resetAndDestroy()],
    ['the connection is closed', ([socket]) => socket.destroy()],
  ])('a body never ends cleanly when %s', async ([, cut], { sandbox }) => {
    let open;
    const { send, sockets } = await start(sandbox, (_, response) => (open = response).write('part'));
    const body = (await send()).body[Symbol.asyncIterator]();
    expect(String((await body.next()).value)).toBe('part');
    cut(sockets, open);
    await expect(body.next()).rejects.toMatchObject(lost(true));
  });

  test('a body that is cut before anyone reads it is an error too', async ({ sandbox }) => {
    const { send, sockets, text } = await start(sandbox, ({ url }, response) => response[url.slice(1)]('part'));
    const reply = await send('/write');
    sockets[0].destroy();
    await until(() => text('/end').catch(() => false));
    await expect(textOf(reply)).rejects.toBeInstanceOf(NetworkError);
  });

  test('a write whose reply is lost may have arrived, and is not repeated', async ({ sandbox }) => {
    const { send, text, requests, sockets } = await start(sandbox, ({ method }, response) =>
      method === 'GET' ? response.end() : sockets[0].destroy(),
    );
    await text();
    await expect(send('/', { method: 'POST', body: Buffer.from('{}') })).rejects.toMatchObject(lost(true));
    expect(requests).toHaveLength(2);
  });

  test('an abort or a loop left early cancels the request at the server', async ({ sandbox }) => {
    let closed = 0;
    const { send, requests } = await start(sandbox, ({ url }, response) => {
      response.on('close', () => closed++);
      if (url !== '/mute') response.write('line');
    });
    for await (const chunk of (await send()).body) if (chunk) break;
    const stop = new AbortController();
    const reading = textOf(await send('/', { signal: stop.signal }));
    const waiting = send('/mute', { signal: stop.signal });
    await until(() => requests.length === 3);
    stop.abort('stopped');
    expect((await Promise.allSettled([reading, waiting])).map(({ reason }) => reason)).toEqual(['stopped', 'stopped']);
    await until(() => closed === 3, 20);
  });

  test('after a request times out, no earlier connection is reused', async ({ sandbox }) => {
    let dead = [];
    const { text, sockets } = await start(sandbox, ({ socket }, response) => {
      if (!dead.includes(socket.remotePort)) response.end('ok');
    });
    await Promise.all([text(), text(), text()]);
    await text();
    dead = sockets.map((socket) => socket.remotePort);
    await expect(text('/', { responseTimeoutMs: 200 })).rejects.toThrow('no answer within 200ms');
    expect(await text()).toBe('ok');
  });

  test('gzip is requested from remote servers only, never for streams, and truncation is detected', async ({
    sandbox,
  }) => {
    const packed = gzipSync('packed');
    const { text, port, requests } = await start(sandbox, ({ url }, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(url === '/cut' ? packed.subarray(0, -4) : packed),
    );
    await text();
    const proxy = await proxyServer(sandbox, 'http', port);
    writeKubeconfig(sandbox, port, { cluster: { 'proxy-url': `http://127.0.0.1:${proxy.port}` } });
    const far = await connectFrom(sandbox);
    expect(await far.text()).toBe('packed');
    await far.text('/?watch=true');
    await far.text('/', { lane: 'logs' });
    await (await connectFrom(sandbox, { 'disable-compression': true })).text();
    expect(requests.map(({ headers }) => headers['accept-encoding'] ?? '-').join(' ')).toBe('- gzip - - -');
    await expect(far.text('/cut')).rejects.toBeInstanceOf(NetworkError);
  });

  test('close ends every connection and open body', async ({ sandbox }) => {
    const { send, transport, sockets } = await start(sandbox, (_, response) => response.write('open'));
    const replies = [await send(), await send('/', { lane: 'logs' })];
    transport.close();
    for (const reply of replies) await expect(textOf(reply)).rejects.toBeInstanceOf(NetworkError);
    await expect(send()).rejects.toMatchObject(lost(false));
    await until(() => sockets.every((socket) => socket.destroyed), 20);
  });
});

test('a request that could not connect is known not to have arrived', async ({ sandbox }) => {
  const { port, server } = await serve(sandbox, net.createServer());
  writeKubeconfig(sandbox, port);
  const { send } = await connectFrom(sandbox);
  await expect(send('/', { responseTimeoutMs: 100 })).rejects.toMatchObject(lost(false));
  server.close();
  await until(() => send().catch((error) => error.message === 'connection refused' && !error.mayHaveArrived), 20);
});

test('a read on a kept-alive connection that the server has just closed is sent again', async ({ sandbox }) => {
  const handle = ({ socket }, response) => (server.requests.length === 2 ? socket.destroy() : response.end('ok'));
  const server = await webServer(sandbox, handle, { version: 'HTTP/1.1' });
  writeKubeconfig(sandbox, server.port);
  const { text } = await connectFrom(sandbox);
  expect([await text(), await text(), server.requests.length]).toEqual(['ok', 'ok', 3]);
});
