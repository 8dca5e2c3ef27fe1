import { expect } from 'vitest';
import { delayRequest, hang, precededBy } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run train --image busybox:1.35';

test.for([
  ['--rm', 0, []],
  ['--rm', 3, []],
  ['--rm-on succeeded', 0, []],
  ['--rm-on succeeded', 3, ['train']],
  ['--rm-on failed', 0, ['train']],
  ['--rm-on failed', 3, []],
])('%s with exit code %i leaves the Jobs %j', async ([flags, exitCode, left], { jobs, kjob, server }) => {
  jobs.runEach(SECOND, () => ({ exitCode }));
  await kjob(`${RUN} ${flags}`).expect({ code: exitCode, stdout: 'train began\n' });
  expect([server.names('jobs'), server.names('pods').length]).toEqual([left, left.length]);
});

test('--rm waits for a log that is slower than the verdict', async ({ jobs, kjob, server }) => {
  server.intercept('get pods/log', delayRequest(8 * SECOND));
  jobs.runEach(SECOND);
  await kjob(`${RUN} --rm`).expect({ code: 0, stdout: 'train began\n' });
  expect(server.names('jobs')).toEqual([]);
});

test('--rm spares a later Job of the same name', async ({ jobs, kjob, server }) => {
  let later;
  const replace = () => {
    server.delete('jobs', server.get('jobs', 'train'));
    later = jobs.add('train');
  };
  server.intercept('delete jobs', precededBy(replace), { times: 1 });
  jobs.runEach(SECOND);
  await kjob(`${RUN} --rm`).expect({ code: 0 });
  expect(server.get('jobs', 'train').metadata.uid).toBe(later.metadata.uid);
});

test('a delete that is refused is reported, and does not change the exit code', async ({ jobs, kjob, server }) => {
  server.deny('delete jobs');
  jobs.runEach(SECOND, () => ({ exitCode: 3 }));
  await kjob(`${RUN} --rm`).expect({ code: 3, stderr: /delete jobs/ });
});

test.for([
  ['', ['train']],
  [' --rm', []],
])('Ctrl-C of run%s leaves the Jobs %j', async ([flags, left], { jobs, kjob, server, clock }) => {
  jobs.onCreate((name) => jobs.start(name, 'begun'));
  const run = kjob(RUN + flags);
  await clock.until(() => run.stdout);
  run.interrupt();
  await run.expect({ code: 130 });
  expect(server.names('jobs')).toEqual(left);
});

test('Ctrl-C keeps a Job that is still queued', async ({ jobs, kjob, server, clock }) => {
  jobs.addQueue();
  jobs.onCreate((name) => jobs.enqueue(name));
  const run = kjob(`${RUN} --queue main`);
  await clock.advance(5 * SECOND);
  run.interrupt();
  await run.expect({ code: 130 });
  expect(server.names('jobs')).toEqual(['train']);
});

test('after Ctrl-C, a delete that is never answered holds the exit up for seconds only', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  server.intercept('delete jobs', hang);
  jobs.onCreate((name) => jobs.start(name, 'begun'));
  const run = kjob(`${RUN} --rm`);
  await clock.until(() => run.stdout);
  run.interrupt();
  await run.expect({ code: 130, stderr: /not deleted/ });
  expect(run.seconds).toBeLessThan(15);
});

test.for([
  ['--queue-timeout 10s', []],
  ['--timeout 10s', []],
  ['--timeout 10s --keep', ['train']],
])('giving up in the queue by %s leaves the Jobs %j', async ([flags, left], { jobs, kjob, server }) => {
  jobs.addQueue();
  jobs.onCreate((name) => jobs.enqueue(name));
  await kjob(`${RUN} --queue main ${flags}`).expect({ code: 124 });
  expect([server.names('jobs'), server.names('workloads').length]).toEqual([left, left.length]);
});

test('a Job that cannot start is deleted', async ({ jobs, kjob, server }) => {
  jobs.onCreate((name) => jobs.schedule(name, 'ImagePullBackOff'));
  await kjob(`${RUN} --stuck-timeout 10s`).expect({ code: 126 });
  expect(server.names('jobs')).toEqual([]);
});

test('--timeout keeps a Job that is running', async ({ jobs, kjob, server }) => {
  jobs.onCreate((name) => jobs.start(name, 'begun'));
  await kjob(`${RUN} --timeout 10s`).expect({ code: 124, stdout: 'begun\n' });
  expect(server.names('jobs')).toEqual(['train']);
});

test('--timeout keeps a Job that ran and is queued again', async ({ jobs, kjob, server, clock }) => {
  jobs.addQueue();
  jobs.onCreate((name) => jobs.enqueue(name) && jobs.start(name));
  const run = kjob(`${RUN} --queue main --timeout 20s`);
  await clock.advance(5 * SECOND);
  jobs.preempt('train');
  await run.expect({ code: 124 });
  expect(server.names('jobs')).toEqual(['train']);
});

test('--timeout keeps a queued Job that cannot be read once more, since it may have started', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  jobs.addQueue();
  jobs.onCreate((name) => jobs.enqueue(name));
  const run = kjob(`${RUN} --queue main --timeout 20s`);
  await clock.advance(5 * SECOND);
  server.intercept('get,list jobs', hang);
  await run.expect({ code: 124 });
  expect(server.writes).toEqual(['create jobs train']);
});

test.for([
  ['is written before --rm deletes the Job', '0.93', 0, []],
  ['that stays without a result keeps the Job despite --rm', undefined, 125, ['train']],
])('a --result-file %s', async ([, message, code, left], { jobs, kjob, server, sandbox }) => {
  jobs.runEach(SECOND, () => ({ message }));
  await kjob([...`${RUN} --rm --result /out`.split(' '), '--result-file', `${sandbox.dir}/out`]).expect({ code });
  expect([sandbox.read('out'), server.names('jobs')]).toEqual([message ?? '', left]);
});
