import { expect } from 'vitest';
import { delayReply } from '../support/api-server/faults.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run train --image busybox:1.35 --queue main';

test('a preempted Job is followed through both attempts', async ({ jobs, kjob, clock }) => {
  jobs.addQueue();
  jobs.onCreate((name) => jobs.enqueue(name));
  const run = kjob(`${RUN} -o json`);
  const steps = [
    () => jobs.start('train', 'first'),
    () => jobs.preempt('train'),
    () => jobs.start('train', 'second'),
    () => jobs.finish('train', { exitCode: 5 }),
  ];
  for (const step of steps) {
    await clock.advance(10 * SECOND);
    step();
  }
  await run.expect({ code: 5 });
  const states = run
    .events('state')
    .map(({ state }) => state)
    .filter((state) => state !== 'starting');
  expect(states.filter((state, index) => state !== states[index - 1])).toEqual([
    'queued',
    'running',
    'queued',
    'running',
    'failed',
  ]);
  expect(run.events('state').map(({ reason }) => reason)).toContain('Preempted');
  expect(run.events('log')).toMatchObject([
    { pod: 'train-0', line: 'first' },
    { pod: 'train-1', line: 'second' },
  ]);
});

test('positions are polled while a Job waits, and no longer', async ({ jobs, kjob, server, clock }) => {
  jobs.add('train');
  jobs.enqueue('train');
  kjob('wait train');
  const polls = () => server.received('get localqueues/pendingworkloads').length;
  await clock.advance(MINUTE);
  expect(polls()).toBeGreaterThan(3);
  expect(polls()).toBeLessThan(10);
  jobs.start('train');
  await clock.advance(SECOND);
  const before = polls();
  await clock.advance(MINUTE);
  expect(polls()).toBe(before);
});

test('positions that are forbidden are asked for once', async ({ jobs, kjob, server, clock }) => {
  server.deny('get localqueues/pendingworkloads');
  jobs.add('train');
  jobs.enqueue('train');
  const run = kjob('wait train');
  await clock.advance(MINUTE);
  expect(server.received('get localqueues/pendingworkloads')).toHaveLength(1);
  jobs.finish('train');
  await run.expect({ code: 0 });
});

test('a Job that gets no Workload becomes stuck when only time has passed', async ({ jobs, kjob }) => {
  jobs.addQueue();
  const run = await kjob(`${RUN} --stuck-timeout 20s -o json`).expect({ code: 126 });
  expect(run.events('end')).toMatchObject([{ reason: 'NoWorkload' }]);
  expect(run.seconds).toBeCloseTo(30, -1);
});

test('list asks for the positions without waiting for the Workloads', async ({ jobs, kjob, server, clock }) => {
  jobs.add('train');
  jobs.enqueue('train');
  server.intercept('list workloads', delayReply(MINUTE));
  const run = kjob('list');
  await clock.advance(SECOND);
  expect(server.received('get localqueues/pendingworkloads')).toHaveLength(1);
  await run.expect({ code: 0, stdout: /main #1/ });
  expect(server.received('get localqueues/pendingworkloads')).toHaveLength(1);
});
