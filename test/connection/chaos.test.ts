import * as fc from 'fast-check';
import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { sleep, until } from '../support/until.ts';
import { connectFrom, writeKubeconfig } from './connecting.ts';
import { proxyServer, webServer } from './servers.ts';

const PIECE = 'x'.repeat(20_000);
const step = fc.record({
  action: fc.constantFrom('control', 'control', 'logs', 'logs', 'logs', 'post', 'reset', 'close', 'abort'),
  pick: fc.nat(1000),
  pauseMs: fc.constantFrom(0, 0, 0, 1, 3, 10),
});

// An uncaught error from a socket or a stream fails the run by itself.
test.for([
  ['HTTP/2', undefined],
  ['HTTP/1.1', undefined],
  ['HTTP/2', 'https'],
  ['HTTP/1.1', 'socks5'],
])(
  '%s, proxy %s: with resets and aborts at any moment, a response is complete or an error',
  async ([version, scheme], { sandbox }) => {
    const handle = async (request, response) => {
      request.on('error', () => {}).resume();
      for (let piece = 0; piece < 3; piece++) await sleep(0.002, response.write(PIECE));
      response.end();
    };
    const server = await webServer(sandbox, handle, { version, settings: { maxConcurrentStreams: 10 } });
    const proxy = scheme && (await proxyServer(sandbox, scheme, server.port));
    writeKubeconfig(sandbox, server.port, { cluster: { 'proxy-url': proxy && `${scheme}://127.0.0.1:${proxy.port}` } });
    const { text, transport } = await connectFrom(sandbox);
    const { sockets } = proxy ?? server;
    const outcomes = [];
    const stops = [];
    const seed = Number(process.env.KJOB_FUZZ_SEED ?? 3);
    for (const { action, pick, pauseMs } of await fc.sample(step, { seed, numRuns: 600 })) {
      const socket = sockets.at(-1 - (pick % 4));
      if (action === 'abort') stops.at(-1 - (pick % 4))?.abort('aborted');
      else if (action === 'reset' && socket?.writable) socket.resetAndDestroy();
      else if (action === 'reset' || action === 'close') socket?.destroy();
      else {
        stops.push(new AbortController());
        const parts = action === 'post' ? { method: 'POST', body: Buffer.from(PIECE) } : { lane: action };
        const reply = text('/', { ...parts, signal: stops.at(-1).signal });
        outcomes.push(
          reply
            .then((body) => body.length)
            .catch((error) => (/no answer|silent/.test(error) ? error : (error.name ?? error))),
        );
      }
      if (pauseMs) await sleep(pauseMs / 1000);
    }
    expect(new Set(await Promise.all(outcomes))).toEqual(new Set([3 * PIECE.length, 'NetworkError', 'aborted']));
    transport.close();
    await until(() => sockets.every((socket) => socket.destroyed), 20);
  },
);
