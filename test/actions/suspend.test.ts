import { expect } from 'vitest';
import { precededBy } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { QUEUED } from '../support/jobs.ts';

const JUST_QUEUED = { labels: QUEUED, spec: { suspend: true } };

test('without Kueue, suspend and resume set spec.suspend, and only where it differs', async ({
  jobs,
  kjob,
  server,
}) => {
  server.hasKueue = false;
  jobs.add('train');
  for (const [command, outcome, suspend] of [
    ['suspend', 'suspended', true],
    ['suspend', 'unchanged', true],
    ['resume', 'resumed', false],
    ['resume', 'unchanged', false],
  ]) {
    await kjob(`${command} train`).expect({ code: 0, stdout: `job.batch/train ${outcome}\n` });
    expect(server.get('jobs', 'train').spec.suspend).toBe(suspend);
  }
  expect(server.writes).toEqual(['patch jobs train', 'patch jobs train']);
});

test.for(['queued', 'running'])(
  'under Kueue, they deactivate and activate the Workload of a %s Job',
  async (state, { jobs, kjob, server }) => {
    jobs.add('train');
    jobs.enqueue('train');
    if (state === 'running') jobs.start('train');
    for (const [command, outcome, active] of [
      ['resume', 'unchanged', true],
      ['suspend', 'suspended', false],
      ['suspend', 'unchanged', false],
      ['resume', 'resumed', true],
    ]) {
      await kjob(`${command} train`).expect({ code: 0, stdout: `job.batch/train ${outcome}\n` });
      expect(server.get('workloads', 'job-train').spec.active).toBe(active);
    }
    expect(server.writes).toEqual(['patch workloads job-train', 'patch workloads job-train']);
  },
);

test('suspend waits for a Workload that Kueue is about to create', async ({ jobs, kjob, server, clock }) => {
  jobs.add('train', JUST_QUEUED);
  const run = kjob('suspend train');
  await clock.advance(2 * SECOND);
  jobs.enqueue('train');
  await run.expect({ code: 0 });
  expect(server.get('workloads', 'job-train').spec.active).toBe(false);
});

test.for([
  ['has no Workload', () => {}],
  ['has a Workload that may not be read', (server) => server.deny('list workloads')],
])('resume does not start a queued Job that %s', async ([, prepare], { jobs, kjob, server }) => {
  jobs.add('train', JUST_QUEUED);
  prepare(server);
  await kjob('resume train').expect({ code: 125, stderr: /workload/i });
  expect(server.writes).toEqual([]);
});

test('a Job that has ended is refused by name, and passed over by a selector', async ({ jobs, kjob, server }) => {
  for (const name of ['done', 'busy']) jobs.add(name, { labels: { team: 'x' } });
  jobs.finish('done');
  await kjob('suspend done').expect({ code: 125 });
  await kjob('suspend -l team=x').expect({ code: 0, stdout: 'job.batch/busy suspended\n' });
  expect(server.writes).toEqual(['patch jobs busy']);
});

test('suspend does not touch a later Job of the same name', async ({ jobs, kjob, server }) => {
  const job = jobs.add('train');
  server.intercept(
    'patch jobs',
    precededBy(() => server.delete('jobs', job) && jobs.add('train')),
    { times: 1 },
  );
  await kjob('suspend train').expect({ code: 125 });
  expect(server.get('jobs', 'train').spec.suspend).toBeUndefined();
});
