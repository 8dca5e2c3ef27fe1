import { expect } from 'vitest';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { range } from '../support/until.ts';

const RUN = 'run train --image busybox:1.35 --reattach';
const HELD = { metadata: { finalizers: ['example.com/slow'] } };

test.for([
  ['--replace-failed', `${RUN} --replace-failed`, false],
  ['--reattach', RUN, true],
  ['delete --wait', 'delete train --wait', false],
])('%s names what holds the Job, and heeds --timeout', async ([, command, isDeleting], { jobs, kjob, server }) => {
  await kjob(`${RUN} -d`).expect({ code: 0 });
  const job = server.patch('jobs', jobs.finish('train', { exitCode: 1 }), HELD);
  server.patch('pods', jobs.pod('train'), HELD);
  if (isDeleting) server.delete('jobs', job, 'Foreground');
  const notice =
    'waiting for job/train to be deleted: it is held by the finalizer example.com/slow and pod/train-0 (finalizer example.com/slow)';
  const run = await kjob(`${command} --timeout 40s`).expect({ code: 124 });
  expect(run.stderr.trim().split('\n')).toEqual([
    expect.stringContaining(notice),
    expect.stringContaining(`the --timeout of 40s has passed while ${notice}`),
  ]);
  expect(run.seconds).toBeLessThan(42);
});

test('Jobs that are held do not keep delete --wait from deleting the others', async ({ jobs, kjob, server, clock }) => {
  for (const number of range(1, 20)) server.patch('jobs', jobs.add(`job-${number}`, { labels: { a: 'b' } }), HELD);
  kjob('delete -l a=b --yes --wait');
  await clock.advance(SECOND);
  expect(server.writes).toHaveLength(20);
});

test('--replace-failed keeps the failed Job if the new one would be refused', async ({ jobs, kjob, server }) => {
  await kjob(`${RUN} -d`).expect({ code: 0 });
  jobs.finish('train', { exitCode: 1 });
  server.deny('create jobs');
  await kjob(`${RUN} --replace-failed`).expect({ code: 125, stderr: /create jobs/ });
  expect(server.names('jobs')).toEqual(['train']);
});
