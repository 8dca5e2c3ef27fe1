import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished } from 'vitest';
import { parsePortMappings } from '../../src/streams/forward/port-mappings.ts';
import { explain } from '../../src/support/errors.ts';
import { failWith } from '../support/api-server/faults.ts';
import { SPDY, spdyControl, spdyData, V4 } from '../support/api-server/stream-links.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test as commandTest } from '../support/in-process.ts';
import { QUEUED } from '../support/jobs.ts';
import { listen } from '../support/loopback.ts';
import { levelledOff, until } from '../support/until.ts';

const MIB = 1024 * 1024;

const test = commandTest.extend({
  /** Sets what the pod does with each connection. */
  async servePort({ server }, use) {
    await use((handler) => server.onStream('portforward', handler));
  },
  /** Starts a command, and waits until it listens. */
  async forward({ kjob, clock }, use) {
    await use(async (args = 'port-forward train 0:8080') => {
      const run = kjob(args);
      const [, port] = await clock.until(() => /http:\/\/127\.0\.0\.1:(\d+)/.exec(run.stderr));
      return { run, port: Number(port), open: () => openClient(Number(port)) };
    });
  },
  async running({ jobs }, use) {
    jobs.add('train');
    await use(jobs.start('train'));
  },
});

/** `ended` is `closed`, or the error's code. */
function openClient(port) {
  const socket = connect({ port, host: '127.0.0.1', allowHalfOpen: true });
  onTestFinished(() => void socket.destroy());
  const client = { socket, received: '', ended: undefined };
  socket.setEncoding('latin1').on('data', (data) => (client.received += data));
  socket
    .on('end', () => ((client.ended = 'closed'), socket.destroy()))
    .on('error', ({ code }) => (client.ended = code));
  return client;
}

const sayPodName = async (stream) => (await stream.send(0, `${stream.pod}:${stream.port}`), stream.close());

const fin = (id) => spdyData(id, '', { isFin: true });
const reset = (id) => spdyControl('rstStream', id, 5);

test.for([
  ['8080', { local: 8080, remote: 8080 }],
  ['9000:80', { local: 9000, remote: 80 }],
  ['0:80', { local: 0, remote: 80 }],
  [':80', { local: 0, remote: 80 }],
])('%s is a port mapping', ([argument, mapping]) => expect(parsePortMappings([argument])).toEqual([mapping]));

test.for([
  ...['', '0', '80:', '80:0', '65536', '65536:80', 'http', '-1', '1e3', '80/udp'].map((one) => [
    [one],
    /is not a port/,
  ]),
  [['0.0.0.0:80:80'], /listens only on 127\.0\.0\.1/],
  [['80', '80:81'], /local port 80 is given twice/],
])('%j is refused', async ([args, message]) => {
  expect(await Promise.resolve(args).then(parsePortMappings).catch(explain)).toMatch(message);
});

describe.for([SPDY, V4])('on %s', (protocol) => {
  test.beforeEach(({ server }) => void (server.streamProtocols = [protocol]));

  test('it waits for a pod, outlives a preemption, and ends with the Job', async ({
    jobs,
    clock,
    servePort,
    forward,
  }) => {
    jobs.add('train', { labels: QUEUED });
    jobs.enqueue('train');
    servePort(sayPodName);
    const { run, open } = await forward();
    for (const pod of ['train-0', 'train-1']) {
      const client = open();
      await clock.advance(5 * SECOND);
      jobs.start('train');
      await clock.until(() => client.ended);
      expect(client).toMatchObject({ received: `${pod}:8080`, ended: 'closed' });
      jobs.preempt('train');
      await clock.advance(SECOND);
    }
    const waiting = open();
    await clock.until(() => waiting.ended);
    expect(waiting.ended).toBe('ECONNRESET');
    jobs.finish('train', { exitCode: 3 });
    await run.expect({
      code: 0,
      stdout: '',
      stderr: /no pod was running for 30s[^]*has failed, so forwarding ends\n$/,
    });
    const late = open();
    expect(await until(() => late.ended)).toBe('ECONNREFUSED');
  });

  test('a connection that fails is reset, is reported once, and harms no other', async ({
    running: _,
    clock,
    servePort,
    forward,
  }) => {
    const streams = servePort();
    const { run, open } = await forward();
    const faults = [
      () => {},
      async (stream) => (await stream.send(0, 'half of a reply'), stream.cut()),
      ...Array(2).fill(
        async (stream) => (
          await stream.send(1, 'dial tcp4 127.0.0.1:8080: connect: connection refused'),
          stream.close()
        ),
      ),
    ];
    const clients = [];
    for (const fault of faults) {
      clients.push(open());
      await clock.advance(1);
      await fault(streams.at(-1));
      await clock.advance(1);
    }
    await sayPodName(streams[0]);
    await clock.advance(1);
    expect(clients.map(({ ended }) => ended)).toEqual(['closed', 'ECONNRESET', 'ECONNRESET', 'ECONNRESET']);
    expect(run.stderr.match(/(?<=failed: ).*/g)).toEqual([
      'the connection broke (connection reset)',
      'nothing listens on it at localhost in pod train-0',
    ]);
  });

  test('a connection waits out an outage, and a pod that cannot be reached yet', async ({
    running: _,
    server,
    clock,
    servePort,
    forward,
  }) => {
    servePort(sayPodName);
    const { open } = await forward();
    server.intercept('get pods/portforward', failWith(500, 'InternalError', 'error dialing backend'), { times: 4 });
    server.goDown();
    const client = open();
    await clock.advance(3 * SECOND);
    server.comeBack();
    await clock.until(() => client.ended);
    expect(client.received).toBe('train-0:8080');
  });

  test.for([
    ['is closed when the pod closes', (stream) => stream.close(), 'closed'],
    ['is reset when the pod falls silent', () => {}, 'ECONNRESET'],
  ])(
    'a client that half-closes gets a slow reply, and %s',
    async ([, finish, ended], { running: _, clock, servePort, forward }) => {
      const streams = servePort();
      const client = (await forward()).open();
      client.socket.end('request');
      for (const part of ['one ', 'two']) {
        await clock.advance(14 * SECOND);
        await streams[0].send(0, part);
      }
      finish(streams[0]);
      await clock.until(() => client.ended);
      expect(client).toMatchObject({ received: 'one two', ended });
      expect(await text(streams[0].input)).toBe('request');
    },
  );

  test.for([
    ['closes after a reply', (socket) => socket.end(), 3],
    ['resets', (socket) => socket.resetAndDestroy(), 0],
  ])(
    "a client that %s frees the pod's connection",
    async ([, leave, seconds], { running: _, clock, servePort, forward }) => {
      const streams = servePort((stream) => stream.input.on('data', (data) => stream.send(0, data)));
      const client = (await forward()).open();
      client.socket.write('hello');
      await clock.until(() => client.received === 'hello');
      const leftAt = clock.now();
      leave(client.socket);
      await clock.until(() => !streams[0].isOpen);
      expect(clock.now() - leftAt).toBe(seconds * SECOND);
    },
  );

  test('a slow reader holds back the sender, on either side, and no byte is lost', async ({
    running: _,
    servePort,
    forward,
  }) => {
    const [chunk, count] = [randomBytes(MIB), 32];
    const sent = { byPod: 0, byClient: 0 };
    const streams = servePort(async (stream) => {
      for (; sent.byPod < count * 32; sent.byPod++) await stream.send(0, chunk.subarray(0, MIB / 32));
    });
    const socket = connect((await forward()).port, '127.0.0.1');
    const sending = (async () => {
      for (; sent.byClient < count; sent.byClient++) if (!socket.write(chunk)) await once(socket, 'drain');
    })();
    await levelledOff(() => sent.byPod + sent.byClient);
    expect(Math.max(sent.byPod / 32, sent.byClient)).toBeLessThan(count);
    const received = { byPod: 0, byClient: 0 };
    streams[0].input.on('data', ({ length }) => (received.byPod += length));
    socket.on('data', ({ length }) => (received.byClient += length));
    await sending;
    await until(() => received.byPod === count * MIB && received.byClient === count * MIB);
    socket.destroy();
  });
});

test.for([
  ['ends both streams', (data, error) => [fin(data), fin(error)], 'closed'],
  ['ends both, and then resets them', (data, error) => [fin(data), reset(data), fin(error), reset(error)], 'closed'],
  ['ends the data, and then reports an error', (data, error) => [fin(data), spdyData(error, 'a: b')], 'ECONNRESET'],
  ['resets both, as after its idle timeout', (data, error) => [reset(data), reset(error)], 'ECONNRESET'],
])('on SPDY, the runtime %s', async ([, frames, ended], { running: _, clock, servePort, forward }) => {
  servePort(({ link }) => link.source.write(Buffer.concat(frames(link.idOf(0), link.idOf(1)))));
  const client = (await forward()).open();
  expect(await clock.until(() => client.ended)).toBe(ended);
});

test('it gives up when contact stays lost', async ({ running: _, server, forward }) => {
  const { run } = await forward('port-forward train 0:80 --reconnect-timeout=5s');
  server.goDown();
  await run.expect({ code: 123 });
});

test('a Job that has ended is refused', async ({ jobs, kjob }) => {
  jobs.add('train');
  jobs.finish('train');
  await kjob('port-forward train 0:80').expect({
    code: 125,
    stderr: /^kjob: error: job\/train has succeeded, so it has no running pod/,
  });
});

test('run --port forwards for as long as it is attached', async ({ jobs, clock, servePort, forward }) => {
  servePort(sayPodName);
  jobs.runEach(60 * SECOND, () => ({ exitCode: 4 }));
  const { run, open } = await forward('run train --image=x --port=0:6006 -q');
  const client = open();
  await clock.until(() => client.ended);
  expect(client.received).toBe('train-0:6006');
  await run.expect({ code: 4 });
  const late = open();
  expect(await until(() => late.ended)).toBe('ECONNREFUSED');
});

test('run --port submits nothing where it cannot forward', async ({ server, kjob }) => {
  const taken = createServer();
  const port = await listen(taken);
  onTestFinished(() => void taken.close());
  const refused = (flags, stderr) => kjob(`run train --image=x ${flags}`).expect({ code: 125, stderr });
  await refused(`--port=0:1 --port=${port}:80`, new RegExp(`local port ${port} is already in use.* 0:80`));
  await refused('--port=0:80 --detach', /--port cannot go with --detach/);
  await refused('--port=0:80 --matrix=A=1,2', /--port forwards to one Job, and this run has 2/);
  server.deny('get pods/portforward');
  await refused('--port=0:80', /you may not get pods\/portforward .* get and create/);
  expect(server.names('jobs')).toEqual([]);
});
