import { once } from 'node:events';
import { connect, constants } from 'node:http2';
import { expect, vi } from 'vitest';
import { test } from '../support/fixtures.ts';
import { loopbackCertificate } from '../support/loopback.ts';
import { Relay } from '../support/relay.ts';
import { range, sleep, until } from '../support/until.ts';
import { connectFrom, textOf, writeKubeconfig } from './connecting.ts';
import { webServer } from './servers.ts';

async function start(sandbox, handle, options) {
  const server = await webServer(sandbox, handle, options);
  const relay = new Relay({ server: new URL(`https://127.0.0.1:${server.port}`) });
  await relay.open();
  sandbox.onClose(() => relay.close());
  writeKubeconfig(sandbox, relay.port);
  return { ...(await connectFrom(sandbox)), ...server, relay };
}

/** Fakes the liveness check's timer. The function lets seconds pass, each long enough for a real PING to return. */
async function fakeSeconds(sandbox) {
  const { port } = await webServer(sandbox, () => {});
  const session = connect(`https://127.0.0.1:${port}`, { ca: loopbackCertificate().cert });
  sandbox.onClose(() => session.destroy());
  await once(session, 'connect');
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  sandbox.onClose(() => vi.useRealTimers());
  return async (seconds) => {
    for (let passed = 0; passed < seconds; passed++) {
      vi.advanceTimersByTime(1000);
      await new Promise((resolve) => session.ping(resolve));
    }
  };
}

test('parallel first requests share a handshake, and logs get a connection of their own', async ({ sandbox }) => {
  const { text, sockets } = await start(sandbox, (_, response) => response.end());
  await Promise.all(range(1, 50).map(() => text()));
  expect(sockets).toHaveLength(1);
  await text('/', { lane: 'logs' });
  expect(sockets).toHaveLength(2);
});

test.for([2, 10])('at a limit of %i streams, more connections open', async (maxConcurrentStreams, { sandbox }) => {
  const { send, sockets } = await start(sandbox, (_, response) => response.write('open'), {
    settings: { maxConcurrentStreams },
  });
  const replies = await Promise.all(range(1, 60).map(() => send()));
  expect(replies.map(({ status }) => status)).toEqual(Array(60).fill(200));
  expect(sockets.length).toBeGreaterThanOrEqual(60 / maxConcurrentStreams);
});

test('a write that the server refused unread is sent again', async ({ sandbox }) => {
  const { text, requests } = await start(sandbox, (request, response) =>
    requests.length === 1 ? request.stream.close(constants.NGHTTP2_REFUSED_STREAM) : request.pipe(response),
  );
  expect(await text('/', { method: 'POST', body: Buffer.from('job') })).toBe('job');
});

test('after a GOAWAY, open streams go on and new requests take a new connection', async ({ sandbox }) => {
  let first;
  const { send, text } = await start(sandbox, (_, response) =>
    first ? response.end('new') : (first = response).write('a'),
  );
  const reply = await send();
  first.stream.session.close();
  expect(await text('/', { method: 'POST', body: Buffer.from('job') })).toBe('new');
  first.end('b');
  expect(await textOf(reply)).toBe('ab');
});

test.for(['open', 'draining'])(
  'an idle %s connection stays open, and a dead one fails within 20 s',
  async (state, { sandbox }) => {
    const pass = await fakeSeconds(sandbox);
    const { send, text, relay } = await start(sandbox, ({ url, stream }, response) => {
      if (url === '/short') return response.end('ok');
      response.write('open');
      if (state === 'draining') stream.session.goaway();
    });
    let failure;
    textOf(await send()).catch((error) => (failure = error));
    await pass(120);
    expect(failure).toBeUndefined();
    relay.stall();
    await pass(19);
    await until(() => failure, 5);
    expect(failure).toMatchObject({ name: 'NetworkError', message: 'the connection was silent for 16s' });
    expect(await text('/short')).toBe('ok');
  },
);

test('streams that nobody reads use little memory, block no other stream and do not time out', async ({ sandbox }) => {
  const pass = await fakeSeconds(sandbox);
  const chunk = Buffer.alloc(4096, 'x');
  let written = 0;
  const { send, text } = await start(sandbox, ({ url }, response) => {
    if (url === '/read') return response.end('y'.repeat(1e6));
    const pump = (error) => error || response.write(chunk, (failure) => pump(failure, (written += chunk.length)));
    pump();
  });
  const unread = await Promise.all(range(1, 1000).map(() => send('/', { lane: 'logs' })));
  await until(async (before = written) => (await sleep(0.5), written === before));
  await pass(60);
  expect(written).toBeLessThan(45 * 2 ** 20);
  expect(await text('/read', { lane: 'logs' })).toHaveLength(1e6);
  expect((await unread.at(-1).body[Symbol.asyncIterator]().next()).done).toBe(false);
});
