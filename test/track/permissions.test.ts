import { expect } from 'vitest';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run train --image busybox:1.35';

test.for([
  ['watch *', 5, 'train began\n'],
  ['list,watch jobs', 5, 'train began\n'],
  ['get jobs', 5, 'train began\n'],
  ['* events', 5, 'train began\n'],
  ['* workloads,localqueues', 5, 'train began\n'],
  ['* selfsubjectreviews', 5, 'train began\n'],
  ['get pods/log', 5, ''],
  ['* pods,pods/log', 1, ''],
])(
  'without "%s", a Job whose container exits with 5 gives %i',
  async ([denied, code, stdout], { jobs, kjob, server }) => {
    server.deny(denied);
    jobs.runEach(20 * SECOND, () => ({ exitCode: 5 }));
    const run = await kjob(RUN).expect({ code, stdout });
    expect(run.seconds).toBeLessThan(30);
  },
);

test.for(['create jobs', '*'])('without "%s", the error names the create', async (denied, { kjob, server }) => {
  server.deny(denied);
  await kjob(RUN).expect({ code: 125, stderr: /create jobs/ });
  expect(server.names('jobs')).toEqual([]);
});

test('a Job that could not be followed is not created', async ({ kjob, server }) => {
  server.deny('get,list,watch jobs');
  await kjob(RUN).expect({ code: 125, stderr: /get jobs/ });
  expect(server.writes).toEqual([]);
});

test('the refusals of a server that has just restarted are waited out', async ({ jobs, kjob, server, clock }) => {
  jobs.runEach(20 * SECOND, () => ({ exitCode: 5 }));
  const run = kjob(RUN);
  await clock.advance(5 * SECOND);
  server.goDown();
  await clock.advance(3 * SECOND);
  const allow = server.deny('*');
  server.comeBack();
  await clock.advance(5 * SECOND);
  allow();
  await run.expect({ code: 5, stdout: 'train began\n' });
});

test('access to Jobs that is lost for good gives 123, and --rm deletes nothing', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  jobs.onCreate((name) => jobs.start(name));
  const run = kjob(`${RUN} --rm --reconnect-timeout 30s`);
  await clock.advance(5 * SECOND);
  server.deny('get,list,watch jobs');
  server.cutWatches();
  await run.expect({ code: 123 });
  expect(server.writes).toEqual(['create jobs train']);
});
