import { expect } from 'vitest';
import { delayReply, delayRequest, failWith, silence } from '../support/api-server/faults.ts';
import { HOUR, MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { range } from '../support/until.ts';

const RUN = 'run train --image busybox:1.35';
const watched = (server) =>
  server
    .received('watch')
    .map(({ resource }) => resource)
    .sort();

test('thirty queued Jobs need one watch for each resource', async ({ jobs, kjob, server, clock }) => {
  for (const name of range(1, 30)) {
    jobs.add(`job-${name}`, { labels: { team: 'x' } });
    jobs.enqueue(`job-${name}`);
  }
  kjob('wait -l team=x');
  await clock.advance(MINUTE);
  expect(watched(server)).toEqual(['events', 'jobs', 'pods', 'workloads']);
  expect(server.requests.length).toBeLessThan(25);
});

test('the watches for one Job are narrowed to it by the server', async ({ jobs, kjob, server, clock }) => {
  const { uid } = jobs.add('train').metadata;
  kjob('wait train');
  await clock.advance(SECOND);
  expect(server.received('watch jobs')[0].query.get('fieldSelector')).toBe('metadata.name=train');
  expect(server.received('watch pods')[0].query.get('labelSelector')).toContain(uid);
});

test('a quiet hour brings no notice, no repeated line, and under one request a minute', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  jobs.runEach(HOUR);
  const run = kjob(`${RUN} -o json`);
  await clock.advance(HOUR);
  await run.expect({ code: 0 });
  expect(
    run
      .events()
      .map(({ type }) => type)
      .filter((type) => type !== 'state'),
  ).toEqual(['created', 'log', 'end']);
  expect(server.requests.length).toBeLessThan(60);
  expect(server.received('list jobs')).toHaveLength(1);
});

test('an end during an outage is seen afterwards, with every line once', async ({ jobs, kjob, server, clock }) => {
  jobs.onCreate((name) => jobs.start(name, 'before'));
  const run = kjob(RUN);
  await clock.until(() => run.stdout);
  server.goDown();
  await clock.advance(20 * SECOND);
  jobs.print('train', 'during');
  jobs.finish('train', { exitCode: 4 });
  server.comeBack();
  await run.expect({ code: 4, stdout: 'before\nduring\n' });
});

test('a Job that ended and was removed during an outage still gives its code', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  jobs.add('train');
  jobs.start('train');
  const run = kjob('wait train');
  await clock.advance(5 * SECOND);
  server.goDown();
  await clock.advance(10 * SECOND);
  server.delete('jobs', jobs.finish('train', { exitCode: 4 }));
  server.comeBack();
  await run.expect({ code: 4 });
});

test.for([
  ['is gone', () => {}],
  ['has been replaced by one that succeeded', (jobs) => jobs.add('train') && jobs.finish('train')],
])('a Job that %s after a compaction gives 123', async ([, replace], { jobs, kjob, server, clock }) => {
  const job = jobs.add('train');
  jobs.start('train');
  const run = kjob('wait train -o json');
  await clock.advance(5 * SECOND);
  server.cutWatches();
  server.delete('jobs', job);
  replace(jobs);
  server.compact();
  await run.expect({ code: 123 });
  expect(run.events('end')).toMatchObject([{ uid: job.metadata.uid, reason: 'Vanished' }]);
});

test("a failed Job gives its container's code although the watch of pods lags", async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  server.intercept('watch pods', silence);
  jobs.add('train');
  jobs.start('train');
  const run = kjob('wait train');
  await clock.advance(SECOND);
  jobs.finish('train', { exitCode: 42 });
  await run.expect({ code: 42 });
});

test('a pod that is deleted before the verdict still gives its code', async ({ jobs, kjob, server, clock }) => {
  const job = jobs.add('train');
  const pod = jobs.start('train');
  const run = kjob('wait train');
  await clock.advance(SECOND);
  const state = { running: null, terminated: { exitCode: 42, reason: 'Error' } };
  server.patch('pods', pod, { status: { phase: 'Failed', containerStatuses: [{ name: 'main', state }] } });
  await clock.advance(SECOND);
  server.delete('pods', pod);
  await clock.advance(SECOND);
  const conditions = [{ type: 'Failed', status: 'True', reason: 'BackoffLimitExceeded' }];
  server.patch('jobs', job, { status: { active: 0, failed: 1, conditions } });
  await run.expect({ code: 42 });
});

test('a late watch does not take back what a direct read has shown', async ({ jobs, kjob, server, clock }) => {
  const job = jobs.add('train');
  jobs.enqueue('train');
  const queued = server.get('jobs', 'train');
  const late = [];
  server.intercept('watch pods,workloads', silence);
  server.intercept('watch jobs', () => (response) => late.push(response.writeHead(200)) && response.write(''));
  const run = kjob('wait train --queue-timeout 10s -o json');
  await clock.advance(SECOND);
  jobs.start('train');
  await clock.until(() => run.events('state').at(-1).state === 'running');
  late[0].write(`${JSON.stringify({ type: 'MODIFIED', object: queued })}\n`);
  await clock.advance(5 * SECOND);
  expect(run.events('state').at(-1)).toMatchObject({ uid: job.metadata.uid, state: 'running' });
});

test('a Job that ends and is removed before the reply to its create gives its verdict', async ({
  jobs,
  kjob,
  server,
}) => {
  server.intercept('create jobs', delayReply(5 * SECOND));
  jobs.onCreate((name) => server.delete('jobs', jobs.finish(name)));
  await kjob(RUN).expect({ code: 0 });
});

test('a Job that is gone before any watch has shown it gives 123, not an endless wait', async ({
  jobs,
  kjob,
  server,
}) => {
  server.intercept('watch jobs', silence);
  jobs.onCreate((name) => server.delete('jobs', server.get('jobs', name)));
  await kjob(RUN).expect({ code: 123 });
});

test('where a proxy breaks every watch, lists take over', async ({ jobs, kjob, server }) => {
  server.intercept('watch', failWith(502));
  jobs.runEach(30 * SECOND, () => ({ exitCode: 5 }));
  const run = await kjob(RUN).expect({ code: 5, stdout: 'train began\n' });
  expect(run.seconds).toBeLessThan(45);
});

test('a slow list of events holds the verdict back by seconds at most', async ({ jobs, kjob, server }) => {
  server.intercept('list events', delayRequest(HOUR));
  jobs.runEach(SECOND);
  const run = await kjob(RUN).expect({ code: 0, stdout: 'train began\n' });
  expect(run.seconds).toBeLessThan(10);
});

test('watch without a name prints the states of Jobs that come later', async ({ jobs, kjob, clock }) => {
  const run = kjob('watch -o json');
  await clock.advance(SECOND);
  jobs.add('late');
  for (const step of ['start', 'finish']) {
    await clock.advance(SECOND);
    jobs[step]('late');
  }
  await clock.advance(SECOND);
  run.interrupt();
  await run.expect({ code: 130 });
  expect([...new Set(run.events('state').map(({ state }) => state))]).toEqual(['starting', 'running', 'succeeded']);
});
