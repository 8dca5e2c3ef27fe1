import { expect, onTestFinished, vi } from 'vitest';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { NO_WARNING, test } from './helpers.ts';

test('a follow that keeps up crosses rotations with no warning, and no extra request', async ({
  follow,
  counter,
  clock,
  jobs,
  server,
}) => {
  const run = await follow('-o json');
  await counter.flood(35, (ms) => clock.advance(ms));
  expect(server.requests.filter(({ query }) => query.has('limitBytes'))).toEqual([]);
  jobs.finish('train');
  counter.expectHoles(await run.expect({ code: 0 }), 0);
});

test.for([20_000, 40_000, 60_000])(
  'on a link of %i bytes a second, every skipped file is reported where it was',
  async (speed, { follow, log, counter, clock, jobs }) => {
    const run = await follow('-o json');
    log.bytesPerSecond = speed;
    await counter.flood(75, (ms) => clock.advance(ms));
    jobs.finish('train');
    counter.expectHoles(await run.expect({ code: 0 }), 'some');
  },
);

test.for([25, 28])(
  'a link that is behind by one file for %i s, up to the end, gives no warning',
  async (seconds, { follow, log, counter, clock, jobs }) => {
    const run = await follow('-o json');
    log.bytesPerSecond = 90_000;
    await counter.flood(seconds, (ms) => clock.advance(ms));
    jobs.finish('train');
    counter.expectHoles(await run.expect({ code: 0, stderr: NO_WARNING }), 0);
  },
);

test.for([
  [15, 0],
  [25, 1],
  [45, 1],
])('a process that is stopped for %i s reports %i gaps', async ([seconds, holes], { follow, counter, clock, jobs }) => {
  const run = await follow('-o json');
  await counter.flood(seconds, (ms) => clock.jump(ms));
  await counter.flood(5, (ms) => clock.advance(ms));
  jobs.finish('train');
  counter.expectHoles(await run.expect({ code: 0 }), holes);
});

test.for([20, 25])(
  'a process that is stopped for the last %i s of the Job reports the gap',
  async (seconds, { follow, counter, clock, jobs }) => {
    const run = await follow('-o json');
    void counter.flood(seconds, (ms) => clock.jump(ms));
    jobs.finish('train');
    counter.expectHoles(await run.expect({ code: 0 }), 1);
  },
);

test('a follow that is behind when its pod is deleted reports the files that it never reached', async ({
  follow,
  log,
  counter,
  clock,
  jobs,
}) => {
  const run = await follow('-o json');
  log.bytesPerSecond = 60_000;
  await counter.flood(15, (ms) => clock.advance(ms));
  jobs.preempt('train');
  await clock.advance(MINUTE);
  jobs.finish('train');
  counter.expectHoles(await run.expect({ code: 0 }), 1);
});

test.for([Infinity, 50_000])(
  'bursts with rotations in the quiet between them give no warning, at %d bytes a second',
  async (speed, { follow, log, counter, clock, jobs }) => {
    const run = await follow('-o json');
    log.bytesPerSecond = speed;
    for (let burst = 0; burst < 3; burst++) {
      counter.print(1024);
      await clock.advance(4 * SECOND);
      log.rotate();
      await clock.advance(26 * SECOND);
    }
    jobs.finish('train');
    counter.expectHoles(await run.expect({ code: 0, stderr: NO_WARNING }), 0);
  },
);

test('a file that fills and is rotated between two checks is still seen', async ({
  follow,
  log,
  counter,
  clock,
  jobs,
}) => {
  const run = await follow('-o json');
  log.bytesPerSecond = 30_000;
  counter.print(1024);
  await clock.advance(SECOND);
  log.rotate();
  await clock.advance(9.9 * SECOND);
  counter.print(1024);
  await clock.advance(0.1 * SECOND);
  log.rotate();
  await clock.advance(5 * SECOND);
  counter.print(64);
  await clock.advance(MINUTE);
  jobs.finish('train');
  counter.expectHoles(await run.expect({ code: 0, stderr: /lines are missing here/ }), 1);
});

test('a stopped process gives no warning for a Job that was only quiet meanwhile', async ({
  follow,
  counter,
  clock,
  jobs,
}) => {
  const run = await follow('-o json');
  for (let burst = 0; burst < 3; burst++) {
    counter.print(2048);
    clock.jump(MINUTE);
  }
  await clock.advance(SECOND);
  jobs.finish('train');
  counter.expectHoles(await run.expect({ code: 0, stderr: NO_WARNING }), 0);
});

test('a follow that the kubelet leaves on a rotated file, because it had not caught up yet, is reopened', async ({
  follow,
  log,
  counter,
  clock,
}) => {
  // Silence is counted in ticks of an interval.
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  counter.print(1024);
  log.bytesPerSecond = 400_000;
  const run = await follow();
  log.rotate();
  await clock.advance(SECOND);
  log.print('after the rotation');
  for (let second = 0; second < 15; second++) {
    await clock.advance(SECOND);
    vi.advanceTimersByTime(SECOND);
  }
  expect(run.stdout.slice(-19)).toBe('after the rotation\n');
});

test('a rotation during an outage is reported, even if the file then stays empty', async ({
  follow,
  log,
  clock,
  jobs,
  server,
}) => {
  log.print('one');
  const run = await follow();
  server.goDown();
  await clock.advance(SECOND);
  log.print('lost').rotate();
  server.comeBack();
  await clock.advance(20 * SECOND);
  jobs.finish('train');
  await run.expect({ code: 0, stdout: 'one\n', stderr: /may be missing/ });
});

test('a rotation during an outage before the first line is reported', async ({
  follow,
  counter,
  clock,
  jobs,
  server,
  log,
}) => {
  const run = await follow();
  server.goDown();
  await clock.advance(30 * SECOND);
  log.rotate();
  counter.print(1024);
  await clock.advance(SECOND);
  server.comeBack();
  jobs.finish('train');
  await run.expect({ code: 0, stderr: /earlier lines may be missing, and the first may be incomplete/ });
});

test('a file that is sent again is not repeated, though the rotation split its first line', async ({
  follow,
  log,
  counter,
  clock,
  jobs,
}) => {
  const run = await follow();
  counter.print(256);
  log.write('first half, ');
  for (let file = 0; file < 2; file++) {
    clock.jump(10 * SECOND);
    log.rotate();
  }
  log.write('second half\n');
  for (const line of ['a', 'b', 'c']) {
    log.print(line);
    clock.jump(SECOND);
  }
  await clock.advance(10 * SECOND);
  jobs.finish('train');
  await run.expect({ code: 0, stdout: / \nfirst half, second half\na\nb\nc\n$/ });
});

test.for([0.5, 2])(
  'a file that began %d s ago, after the one that the follow skipped to, is not repeated',
  async (seconds, { follow, log, counter, clock, jobs }) => {
    const run = await follow('-o json');
    await counter.flood(35, (ms) => clock.jump(ms));
    log.bytesPerSecond = 400_000;
    // Once the follow has finished its old file and is in the newest, that is replaced in turn.
    for (let step = 0; step < 7; step++) {
      counter.print(64);
      await clock.advance(0.5 * SECOND);
    }
    log.rotate();
    counter.print(64);
    clock.jump(seconds * SECOND);
    counter.print(64);
    await clock.advance(10 * SECOND);
    jobs.finish('train');
    counter.expectHoles(await run.expect({ code: 0 }), 1);
  },
);

test('a step back of the clock costs no line in a follow that keeps up', async ({ follow, log, clock }) => {
  log.print('before');
  const run = await follow();
  log.append(Buffer.from(`${new Date(clock.now() - MINUTE).toISOString()} after\n`));
  await clock.advance(SECOND);
  expect(run.stdout).toBe('before\nafter\n');
});
