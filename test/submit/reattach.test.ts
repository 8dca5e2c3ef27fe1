import { expect } from 'vitest';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run train --image busybox:1.35 --reattach';

test('the same submission is followed, from its first line, and not created again', async ({ jobs, kjob, server }) => {
  jobs.runEach(10 * SECOND, () => ({ exitCode: 3 }));
  await kjob(`${RUN} -d`).expect({ code: 0 });
  await kjob(RUN).expect({ code: 3, stdout: 'train began\n' });
  await kjob(RUN).expect({ code: 3, stdout: 'train began\n' });
  expect(server.writes).toEqual(['create jobs train']);
});

test('two runs at once share one Job', async ({ jobs, kjob }) => {
  jobs.runEach(10 * SECOND);
  const runs = [kjob(`${RUN} -o json`), kjob(`${RUN} -o json`)];
  for (const run of runs) await run.expect({ code: 0 });
  const created = runs.flatMap((run) => run.events('created'));
  expect(created.map(({ reattached }) => reattached).sort()).toEqual([false, true]);
  expect(created[0].uid).toBe(created[1].uid);
});

test('a submission that differs is refused without --replace-failed', async ({ jobs, kjob, server }) => {
  await kjob(`${RUN} -d -- one`).expect({ code: 0 });
  jobs.finish('train', { exitCode: 1 });
  await kjob(`${RUN} -- two`).expect({ code: 125, stderr: /command/ });
  expect(server.writes).toEqual(['create jobs train']);
});

test('--replace-failed creates the new Job only once the old pods are gone', async ({ jobs, kjob, server, clock }) => {
  await kjob(`${RUN} -d`).expect({ code: 0 });
  jobs.finish('train', { exitCode: 1 });
  const pod = server.patch('pods', jobs.pod('train'), { metadata: { finalizers: ['example.com/slow'] } });
  jobs.runEach(SECOND);
  const run = kjob(`${RUN} --replace-failed`);
  await clock.advance(20 * SECOND);
  expect(server.writes).toEqual(['create jobs train', 'delete jobs train']);
  server.patch('pods', pod, { metadata: { finalizers: null } });
  await run.expect({ code: 0, stdout: 'train began\n' });
});

test.for(['start', 'finish'])(
  '--replace-failed keeps a Job that has not failed (%s)',
  async (step, { jobs, kjob, server }) => {
    await kjob(`${RUN} -d`).expect({ code: 0 });
    jobs[step]('train');
    await kjob(`${RUN} --replace-failed -d`).expect({ code: 0 });
    expect(server.writes).toEqual(['create jobs train']);
  },
);

test('giving up on a Job that an earlier run created does not delete it', async ({ jobs, kjob, server }) => {
  jobs.addQueue();
  await kjob(`${RUN} --queue main -d`).expect({ code: 0 });
  jobs.enqueue('train');
  await kjob(`${RUN} --queue main --queue-timeout 10s`).expect({ code: 124 });
  expect(server.names('jobs')).toEqual(['train']);
});
