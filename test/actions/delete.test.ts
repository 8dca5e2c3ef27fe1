import { expect } from 'vitest';
import { afterEffect, failWith, precededBy, reset } from '../support/api-server/faults.ts';
import { HOUR, MINUTE } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const TEAM = { labels: { team: 'x' } };

test('delete takes the pods along, and nothing of another Job', async ({ jobs, kjob, server }) => {
  for (const name of ['train', 'other']) {
    jobs.add(name);
    jobs.start(name);
  }
  await kjob('delete train').expect({ code: 0, stdout: 'job.batch/train deleted\n' });
  expect([server.names('jobs'), server.names('pods')]).toEqual([['other'], ['other-0']]);
});

test.for([
  ['train --dry-run', 0],
  ['train --dry-run=client', 0],
  ['train --dry-run=server', 1],
  ['train --dry-run=server --wait', 1],
  ['-l team=x --dry-run --yes', 0],
])('delete %s deletes nothing', async ([args, requests], { jobs, kjob, server }) => {
  const job = jobs.add('train', TEAM);
  await kjob(`delete ${args}`).expect({ code: 0, stdout: /train would be deleted/ });
  expect(server.get('jobs', 'train')).toEqual(job);
  expect(server.received('delete jobs')).toHaveLength(requests);
});

test('delete spares a later Job of the same name', async ({ jobs, kjob, server }) => {
  const job = jobs.add('train');
  server.intercept(
    'delete jobs',
    precededBy(() => server.delete('jobs', job) && jobs.add('train')),
    { times: 1 },
  );
  await kjob('delete train').expect({ code: 0 });
  expect(server.names('jobs')).toEqual(['train']);
});

test.for([
  ['its reply is lost', afterEffect(reset)],
  ['its first try fails', failWith(503)],
])('a delete succeeds although %s', async ([, fault], { jobs, kjob, server }) => {
  jobs.add('train');
  server.intercept('delete jobs', fault, { times: 1 });
  await kjob('delete train').expect({ code: 0 });
  expect(server.names('jobs')).toEqual([]);
});

test('--wait returns only once the pods are gone', async ({ jobs, kjob, server, clock }) => {
  jobs.add('train');
  const pod = server.patch('pods', jobs.start('train'), { metadata: { finalizers: ['example.com/slow'] } });
  const run = kjob('delete train --wait');
  await clock.advance(MINUTE);
  expect(run.code).toBeUndefined();
  server.patch('pods', pod, { metadata: { finalizers: null } });
  await run.expect({ code: 0 });
  expect([server.names('jobs'), server.names('pods')]).toEqual([[], []]);
});

test('one name that is not found stops all, unless --ignore-not-found is set', async ({ jobs, kjob, server }) => {
  jobs.add('train');
  await kjob('delete train typo').expect({ code: 125, stderr: /typo/ });
  expect(server.writes).toEqual([]);
  await kjob('delete train typo --ignore-not-found').expect({ code: 0 });
  expect(server.names('jobs')).toEqual([]);
});

test('one delete that is refused does not stop the others', async ({ jobs, kjob, server }) => {
  for (const name of ['a', 'b', 'c']) jobs.add(name);
  server.deny('delete jobs b');
  const run = await kjob('delete a b c -o json').expect({ code: 125 });
  expect(run.json.items.map(({ outcome }) => outcome)).toEqual(['deleted', 'failed', 'deleted']);
  expect(server.names('jobs')).toEqual(['b']);
});

test.for([
  ['no terminal', '', { input: 'y\n' }, 125, ['mine', 'other']],
  ['the answer n', '', { tty: true, input: 'n\n' }, 125, ['mine', 'other']],
  ['no answer', '', { tty: true, input: '\n' }, 125, ['mine', 'other']],
  ['the answer y', '', { tty: true, input: 'y\n' }, 0, ['other']],
  ['--yes', ' --yes', {}, 0, ['other']],
])('delete by selector with %s', async ([, flags, options, code, left], { jobs, kjob, server }) => {
  jobs.add('mine', TEAM);
  jobs.add('other');
  await kjob(`delete -l team=x${flags}`, options).expect({ code });
  expect(server.names('jobs')).toEqual(left);
});

test.for([[['--yes']], [['--yes', '-l', '']]])(
  'delete %j, which would match every Job, is refused',
  async ([args], { jobs, kjob, server }) => {
    jobs.add('train');
    await kjob(['delete', ...args]).expect({ code: 125 });
    expect(server.writes).toEqual([]);
  },
);

test('--state and --finished-before must both hold', async ({ jobs, kjob, server, clock }) => {
  for (const name of ['old', 'failed', 'recent', 'running']) jobs.add(name);
  jobs.finish('old');
  jobs.finish('failed', { exitCode: 1 });
  jobs.start('running');
  await clock.advance(2 * HOUR);
  jobs.finish('recent');
  await kjob('delete --state succeeded --finished-before 1h --yes').expect({ code: 0 });
  expect(server.names('jobs')).toEqual(['failed', 'recent', 'running']);
  await kjob('delete --finished-before 1h --yes').expect({ code: 0 });
  expect(server.names('jobs')).toEqual(['recent', 'running']);
});

test('--state suspended spares a Job that may only be queued', async ({ jobs, kjob, server }) => {
  jobs.add('held', { spec: { suspend: true } });
  jobs.add('queued');
  jobs.enqueue('queued');
  server.deny('list workloads');
  await kjob('delete --state suspended --yes').expect({ code: 0 });
  expect(server.names('jobs')).toEqual(['queued']);
});

test.for([[[]], [['list jobs']]])(
  "a sweep's name stands for all its points, with %j denied",
  async ([denied], { jobs, kjob, server }) => {
    await kjob('run tune --image busybox:1.35 --matrix N=a,b -d').expect({ code: 0 });
    jobs.add('tune-2');
    for (const pattern of denied) server.deny(pattern);
    await kjob('delete tune').expect({ code: 0 });
    expect(server.names('jobs')).toEqual(['tune-2']);
  },
);
