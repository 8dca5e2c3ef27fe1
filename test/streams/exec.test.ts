import { randomBytes } from 'node:crypto';
import { PassThrough, Readable, Writable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { execInContainer } from '../../src/streams/exec.ts';
import { openChannelSocket } from '../../src/streams/open.ts';
import { checkStreamPermission } from '../../src/streams/permission.ts';
import { spdyForExec } from '../../src/streams/wire/spdy-offers.ts';
import { finished, test as clusterTest } from '../cluster/connected.ts';
import { failWith, reset, throttle } from '../support/api-server/faults.ts';
import { SPDY, spdyControl, spdyData, V4, V5 } from '../support/api-server/stream-links.ts';
import { levelledOff, until } from '../support/until.ts';

const CONTAINER = { namespace: 'ml', pod: 'train-0', container: 'main' };
const MIB = 1024 * 1024;

const test = clusterTest.extend({
  async exec({ cluster, jobs, stop }, use) {
    jobs.add('train');
    jobs.start('train');
    await use((options = {}) => execInContainer(cluster, CONTAINER, { command: ['true'], ...options }, stop.signal));
  },
});

function fakeHeartbeatTimer() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
}

describe.for([SPDY, V5])('on %s', (protocol) => {
  test.beforeEach(({ server }) => void (server.streamProtocols = [protocol]));

  test('the arguments arrive as they are, and the streams stay apart', async ({ server, exec }) => {
    const streams = server.onStream('exec', async (stream) => {
      await stream.send(1, await text(stream.input));
      await stream.send(2, 'warning');
      stream.exit(7);
    });
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const command = ['echo', '', 'a&b=c #', 'é'];
    const stdin = Readable.from([Buffer.from('in'), Buffer.from('put')]);
    expect(await exec({ command, stdin, stdout, stderr })).toEqual({ kind: 'exited', code: 7 });
    expect([streams[0].command, `${stdout.read()}`, `${stderr.read()}`]).toEqual([command, 'input', 'warning']);
  });

  test('a slow reader holds the command back', async ({ server, exec }) => {
    let sent = 0;
    server.onStream('exec', async (stream) => {
      for (; sent < 64 * MIB && stream.isOpen; sent += 32_768) await stream.send(1, Buffer.alloc(32_768));
    });
    let fail;
    const end = exec({
      stdin: new PassThrough(),
      stdout: new Writable({ write: (_chunk, _encoding, done) => (fail = done) }).on('error', () => {}),
    });
    expect(await levelledOff(() => sent)).toBeLessThan(32 * MIB);
    fail(new Error('the disk is full'));
    await expect(end).rejects.toThrow('the disk is full');
  });

  test('a command that does not read holds stdin back', async ({ server, exec }) => {
    let read = 0;
    async function* stdin() {
      for (; read < 64 * MIB; read += MIB) yield Buffer.alloc(MIB);
    }
    const streams = server.onStream('exec');
    const end = exec({ stdin: stdin() });
    expect(await levelledOff(() => read)).toBeLessThan(32 * MIB);
    streams[0].exit(0);
    expect(await end).toEqual({ kind: 'exited', code: 0 });
  });

  test('messages that are sent at the same time arrive as they were given', async ({ server, cluster, jobs, stop }) => {
    jobs.add('train');
    jobs.start('train');
    const streams = server.onStream('exec');
    const request = {
      subresource: 'exec',
      query: { command: ['cat'], stdin: true, stdout: true },
      spdy: spdyForExec({ stderr: false }),
    };
    const socket = await openChannelSocket(cluster, CONTAINER, request, stop.signal);
    const [first, ...others] = [4000, 3000, 2000, 1000, 5000].map((length) => randomBytes(length));
    await socket.send(0, first);
    await Promise.all(others.map((data) => socket.send(0, data)));
    const expected = Buffer.concat([first, ...others]);
    expect(await until(() => streams[0]?.input.read(expected.length))).toEqual(expected);
  });

  test('an error of stdin is not sent as its end', async ({ server, exec }) => {
    const events = [];
    server.onStream('exec', ({ link }) => ['inputEnd', 'close'].map((name) => link.on(name, () => events.push(name))));
    const stdin = new Readable({ read: () => stdin.destroy(new Error('cannot read')) });
    await expect(exec({ stdin })).rejects.toThrow('cannot read');
    await until(() => events.includes('close'));
    expect(events).toEqual(['close']);
  });

  test('a silent link is noticed', async ({ server, exec }) => {
    fakeHeartbeatTimer();
    server.onStream('exec', (stream) => stream.send(1, 'x').then(() => stream.link.source.pause()));
    const stdout = new PassThrough();
    const end = exec({ stdin: new PassThrough(), stdout });
    await until(() => stdout.read());
    vi.advanceTimersByTime(17_000);
    expect(await end).toEqual({ kind: 'unknown', message: 'the connection broke (no answer for 16s)' });
  });

  test('input that stops moving is a silent link, for a command with a limit', async ({ server, exec }) => {
    fakeHeartbeatTimer();
    const streams = server.onStream('exec');
    const ends = [];
    void exec({ stdin: Array(32).fill(Buffer.alloc(MIB)), maxHeldBackMs: 48_000 }).then((end) => ends.push(end));
    await until(() => streams[0]?.isHeldBack);
    // Longer than the limit in all, with a little read every 30 s.
    for (let turn = 0; turn < 3; turn++) {
      vi.advanceTimersByTime(30_000);
      let read = 0;
      await until(() => (read += streams[0].input.read()?.length ?? 0) >= 0.75 * MIB);
      await levelledOff(() => streams[0].input.writableLength);
    }
    expect(ends).toEqual([]);
    await until(() => (vi.advanceTimersByTime(8000), ends.length > 0));
    expect(ends).toEqual([{ kind: 'unknown', message: 'the connection broke (no answer for 48s)' }]);
  });

  test('a ping behind unread input is no silent link, while the server answers', async ({ server, exec }) => {
    fakeHeartbeatTimer();
    const streams = server.onStream('exec');
    const isProbe = ({ path }) => path === '/version';
    const ends = [];
    void exec({ stdin: Readable.from([Buffer.alloc(200_000)]) }).then((end) => ends.push(end));
    await until(() => streams[0]?.isHeldBack);
    await until(() => (vi.advanceTimersByTime(17_000), server.received(isProbe).length >= 3));
    expect(ends).toEqual([]);
    server.intercept(isProbe, reset);
    await until(() => (vi.advanceTimersByTime(17_000), ends.length > 0));
    expect(ends[0].message).toMatch(/no answer/);
  });
});

const failure = (message) => (stream) => stream.endWith({ status: 'Failure', message });
const NOT_FOUND = 'exec: "x": executable file not found in $PATH';

test.for([
  ['a close with no status', (stream) => stream.close(), 'unknown', 'the server closed the connection'],
  ['a reset', (stream) => stream.cut(), 'unknown', 'the connection broke (connection reset)'],
  [
    'half a status',
    (stream) => stream.send(3, '{"status":"Succ').then(() => stream.cut()),
    'unknown',
    '{"status":"Succ',
  ],
  ['a broken link to the node', failure('Internal error occurred: unexpected EOF'), 'unknown', 'unexpected EOF'],
  [
    'a missing program',
    failure(`OCI runtime exec failed: exec failed: unable to start container process: ${NOT_FOUND}`),
    'notStarted',
    NOT_FOUND,
  ],
])('%s is no exit', async ([, act, kind, message], { server, exec }) => {
  server.onStream('exec', act);
  expect(await exec()).toEqual({ kind, message });
});

test('on v4 the end of stdin reaches the command, after every byte', async ({ server, sandbox, exec }) => {
  server.streamProtocols = [V4];
  server.onStream('exec', (stream) => stream.runLocally({ cwd: sandbox.dir }));
  const blocks = [Buffer.from('0\n'), Buffer.alloc(0), randomBytes(300_000), Buffer.from('no newline')];
  const stdout = new PassThrough();
  const output = buffer(stdout);
  const end = await exec({ command: ['sh', '-c', 'cat; exit 3'], stdin: Readable.from(blocks), stdout });
  stdout.end();
  expect(end).toEqual({ kind: 'exited', code: 3 });
  expect((await output).equals(Buffer.concat(blocks))).toBe(true);
});

const upgradesTo = (server) => server.received('get pods/exec').map(({ upgrade }) => upgrade);
const SUCCESS = JSON.stringify({ status: 'Success' });

test.for([
  ['ends every stream', (stream) => stream.close()],
  [
    'resets every stream',
    ({ link }) => [0, 1, 3].map((one) => link.source.write(spdyControl('rstStream', link.idOf(one), 5))),
  ],
  ['is cut', (stream) => stream.cut()],
  ['is cut inside a frame', ({ link }) => link.source.end(spdyData(link.idOf(3), `${SUCCESS}\n`).subarray(0, -1))],
])('on SPDY, a runtime that %s before a whole status reports no exit', async ([, act], { server, exec }) => {
  server.onStream('exec', act);
  expect(await exec({ stdin: [] })).toMatchObject({ kind: 'unknown' });
  expect(upgradesTo(server)).toEqual([SPDY]);
});

test('a command has time to exit before it gets more input than a pipe holds', async ({ server, exec, clock }) => {
  const chunks = [];
  const streams = server.onStream('exec', ({ input }) => input.on('data', (chunk) => chunks.push(chunk)));
  const stdin = [40_000, 40_000, 100_000].map((length) => randomBytes(length));
  const end = exec({ stdin, mayStopReading: true });
  await clock.advance(200);
  expect(Buffer.concat(chunks)).toHaveLength(65_536);
  await clock.advance(100);
  expect(Buffer.concat(chunks).equals(Buffer.concat(stdin))).toBe(true);
  streams[0].exit(0);
  await end;
});

test.for([
  ['both outputs end and the input is stuck', [1, 2], true, { name: 'InputLost', exitCode: 123 }],
  ['both outputs end and the input is taken', [1, 2], false, { kind: 'exited', code: 7 }],
  ['one output ends and the input is stuck', [1], true, { kind: 'exited', code: 7 }],
])('a late status, where %s', async ([, ended, isStuck, expected], { server, exec, clock }) => {
  const streams = server.onStream('exec', ({ link }) => {
    if (isStuck) link.onPing = () => {};
    for (const channel of ended) link.source.write(spdyData(link.idOf(channel), '', { isFin: true }));
  });
  const options = { stdin: [Buffer.from('input')], mayStopReading: true, stderr: new PassThrough() };
  const end = exec(options).catch((error) => error);
  await clock.advance(60_000);
  streams[0].exit(7);
  expect(await end).toMatchObject(expected);
});

test("on SPDY, input is confirmed only by all of the runtime's workers", async ({ server, cluster, exec: _, stop }) => {
  const pings = [];
  const streams = server.onStream('exec', ({ link }) => (link.onPing = (id) => pings.push(id)));
  const query = { command: ['cat'], stdin: true, stdout: true };
  const request = { subresource: 'exec', query, spdy: spdyForExec({ stderr: false }) };
  const socket = await openChannelSocket(cluster, CONTAINER, request, stop.signal);
  const { link } = await until(() => streams[0]);
  const events = [];
  const reading = socket.read((data) => void events.push(`${data}`));
  void socket.flush().then((isRead) => events.push(isRead));
  await until(() => pings.length === 5);
  const answer = (id) => link.source.write(spdyControl('ping', id));
  pings.slice(1).forEach(answer);
  await link.send(1, Buffer.from('four have answered'));
  await until(() => events.length > 0);
  answer(pings[0]);
  await until(() => events.length === 2);
  expect(events).toEqual(['four have answered', true]);
  // The server's own pings have even ids.
  answer(2);
  await until(() => pings.includes(2));
  socket.destroy();
  await reading;
});

test.for([
  ['refuses it', failWith(403, undefined, 'upgrade_failed')],
  ['drops the header', failWith(400, 'BadRequest', 'Upgrade request required')],
  ['answers 502', failWith(502, undefined, 'Bad Gateway')],
  ['resets the connection', reset],
])('where a proxy does not know SPDY and %s, a WebSocket serves from then on', async ([, fault], { server, exec }) => {
  const streams = server.onStream('exec', async (stream) => stream.exit(Number(await text(stream.input))));
  server.intercept(({ upgrade }) => upgrade === SPDY, fault);
  for (const code of [3, 4]) expect(await exec({ stdin: [Buffer.from(`${code}`)] })).toEqual({ kind: 'exited', code });
  expect(upgradesTo(server)).toEqual([SPDY, 'websocket', 'websocket']);
  expect(streams).toHaveLength(2);
});

test('SPDY is not given up for a pod that could not be reached', async ({ server, exec }) => {
  server.onStream('exec', (stream) => stream.exit(0));
  server.intercept('get pods/exec', failWith(500, 'InternalError', 'error dialing backend'), { times: 2 });
  await expect(exec({ stdin: [] })).rejects.toMatchObject({ name: 'PodUnreachable' });
  expect(await exec({ stdin: [] })).toEqual({ kind: 'exited', code: 0 });
  expect(upgradesTo(server)).toEqual([SPDY, 'websocket', SPDY]);
});

test('an exec that may have arrived is not sent again, but a refused one is', async ({ server, exec, clock }) => {
  server.onStream('exec', (stream) => stream.exit(0));
  server.intercept('get pods/exec', reset, { times: 1 });
  expect(await exec()).toMatchObject({ kind: 'unknown' });
  expect(server.received('get pods/exec')).toHaveLength(1);
  server.intercept('get pods/exec', throttle(1), { times: 1 });
  expect(await finished(clock, exec())).toEqual({ kind: 'exited', code: 0 });
});

test('a 401 is tried once more, with new credentials', async ({ server, exec }) => {
  server.onStream('exec', (stream) => stream.exit(0));
  server.intercept('get pods/exec', failWith(401, 'Unauthorized'), { times: 1 });
  expect(await exec()).toEqual({ kind: 'exited', code: 0 });
});

test('a pod that is gone is told from a missing permission', async ({ server, cluster, exec, stop }) => {
  const open = openChannelSocket(cluster, { namespace: 'ml', pod: 'gone' }, { subresource: 'attach' }, stop.signal);
  await expect(open).rejects.toMatchObject({ name: 'PodUnreachable' });
  await checkStreamPermission(cluster, 'ml', 'exec', stop.signal);
  server.deny('get pods/exec');
  const named = {
    message: 'you may not get pods/exec in namespace ml',
    nextStep: expect.stringMatching(/create alone/),
  };
  await expect(exec()).rejects.toMatchObject(named);
  await expect(checkStreamPermission(cluster, 'ml', 'exec', stop.signal)).rejects.toMatchObject(named);
});

test.for([
  ['34', undefined],
  ['35+', 'you may not create pods/attach in namespace ml'],
])('get alone on 1.%s', async ([minor, expected], { server, cluster, stop }) => {
  server.intercept(
    ({ path }) => path === '/version',
    () => ({ code: 200, body: { minor } }),
  );
  server.deny('create pods/attach');
  expect(await checkStreamPermission(cluster, 'ml', 'attach', stop.signal).catch(({ message }) => message)).toBe(
    expected,
  );
});
