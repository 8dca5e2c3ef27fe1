import { expect } from 'vitest';
import { hang, silence } from '../support/api-server/faults.ts';
import { HOUR, MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

test.for(['wait train', 'watch train'])(
  '%s ends at its --timeout, and changes nothing',
  async (line, { jobs, kjob, server }) => {
    jobs.add('train');
    jobs.start('train');
    const run = await kjob(`${line} --timeout 2m -o json`).expect({ code: 124 });
    expect(run.seconds).toBeGreaterThanOrEqual(120);
    expect(run.seconds).toBeLessThan(125);
    expect(run.events('end')).toMatchObject([{ state: 'running', reason: 'Timeout', exitCodeSource: 'kjob' }]);
    expect(server.writes).toEqual([]);
  },
);

test('--timeout ends the command even where the server has stopped answering', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  jobs.add('train');
  jobs.start('train');
  const run = kjob('wait train --timeout 1m');
  await clock.advance(10 * SECOND);
  server.intercept('get,list jobs,pods', hang);
  await run.expect({ code: 124 });
  expect(run.seconds).toBeLessThan(70);
});

test('--timeout counts the time for which the machine slept', async ({ jobs, kjob, clock }) => {
  jobs.add('train');
  jobs.start('train');
  const run = kjob('wait train --timeout 1h');
  await clock.advance(10 * SECOND);
  clock.jump(2 * HOUR);
  await clock.advance(10 * SECOND);
  expect(run.code).toBe(124);
});

test('at the --timeout, a Job that has ended unnoticed by the watches gives its own code', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  server.intercept('watch', silence);
  jobs.add('train');
  jobs.start('train');
  const run = kjob('wait train --timeout 1m');
  await clock.advance(30 * SECOND);
  jobs.finish('train', { exitCode: 9 });
  await run.expect({ code: 9 });
});

test('--queue-timeout ends the wait for a first admission', async ({ jobs, kjob }) => {
  jobs.add('train');
  jobs.enqueue('train');
  const run = await kjob('wait train --queue-timeout 30s -o json').expect({ code: 124 });
  expect(run.seconds).toBeCloseTo(30, -1);
  expect(run.events('end')).toMatchObject([{ state: 'queued', reason: 'QueueTimeout' }]);
});

test('--queue-timeout does not count the wait after a preemption', async ({ jobs, kjob, clock }) => {
  jobs.add('train');
  jobs.enqueue('train');
  const run = kjob('wait train --queue-timeout 30s');
  await clock.advance(20 * SECOND);
  jobs.start('train');
  await clock.advance(5 * SECOND);
  jobs.preempt('train');
  await clock.advance(2 * MINUTE);
  jobs.finish('train');
  await run.expect({ code: 0 });
});

test('an admission that the watches have not yet shown beats --queue-timeout', async ({
  jobs,
  kjob,
  server,
  clock,
}) => {
  server.intercept('watch', silence);
  jobs.add('train');
  jobs.enqueue('train');
  const run = kjob('wait train --queue-timeout 30s --for running');
  await clock.advance(20 * SECOND);
  jobs.start('train');
  await run.expect({ code: 0 });
});

test.for([
  ['ImagePullBackOff', '', 120],
  ['ImagePullBackOff', ' --stuck-timeout 20s', 20],
  ['InvalidImageName', '', 0],
])('a pod in %s%s gives 126 after %i s', async ([reason, flags, seconds], { jobs, kjob }) => {
  jobs.add('train');
  jobs.schedule('train', reason);
  const run = await kjob(`wait train -o json${flags}`).expect({ code: 126 });
  expect(run.seconds).toBeCloseTo(seconds, -1);
  expect(run.events('end')).toMatchObject([{ state: 'stuck', exitCodeSource: 'kjob' }]);
});

test('--stuck-timeout 0 waits for as long as the pod is stuck', async ({ jobs, kjob, clock }) => {
  jobs.add('train');
  jobs.schedule('train', 'ImagePullBackOff');
  const run = kjob('wait train --stuck-timeout 0');
  await clock.advance(HOUR);
  jobs.finish('train');
  await run.expect({ code: 0 });
});

test('an outage does not count against --stuck-timeout', async ({ jobs, kjob, server, clock }) => {
  jobs.add('train');
  jobs.schedule('train', 'ImagePullBackOff');
  const run = kjob('wait train --stuck-timeout 30s');
  await clock.advance(5 * SECOND);
  server.goDown();
  await clock.advance(40 * SECOND);
  server.comeBack();
  await clock.advance(15 * SECOND);
  jobs.finish('train');
  await run.expect({ code: 0 });
});

test('an outage longer than --reconnect-timeout gives 123', async ({ jobs, kjob, server, clock }) => {
  jobs.add('train');
  jobs.start('train');
  const run = kjob('wait train --reconnect-timeout 30s -o json');
  await clock.advance(10 * SECOND);
  server.goDown();
  await run.expect({ code: 123 });
  expect(run.seconds).toBeCloseTo(40, -1);
  expect(run.events('end')).toMatchObject([{ state: 'running', reason: 'ContactLost' }]);
});
