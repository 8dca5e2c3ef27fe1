import { expect } from 'vitest';
import { timestamp } from '../support/api-server/backend.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { shellContainer, shellJob } from '../support/jobs.ts';

const pod = { containers: [shellContainer('main', 'work'), shellContainer('mesh', 'serve')] };
const manifest = { input: JSON.stringify(shellJob('work', { pod })) };

function exitMain({ jobs, server, clock }, exitCode, message?) {
  const running = jobs.pod('job');
  const [main, mesh] = running.status.containerStatuses;
  const terminated = { ...main.state.running, exitCode, message, finishedAt: timestamp(clock.now()) };
  server.patch('pods', running, { status: { containerStatuses: [{ ...main, state: { terminated } }, mesh] } });
}

test.for([0, 3])('run prints all, exits %i and deletes the Job', async (code, { jobs, server, clock, kjob }) => {
  jobs.onCreate((name) => jobs.start(name, 'first'));
  const run = kjob('run -f - --for=main-exit --rm --prefix=never', manifest);
  await clock.until(() => run.stdout);
  jobs.print('job', 'last');
  exitMain({ jobs, server, clock }, code);
  await run.expect({ code, stdout: 'first\nlast\n', stderr: /main exited with code \d; mesh keeps the pod alive/ });
  expect(run.stderr).not.toMatch(/missing|left running/);
  expect(run.seconds).toBeLessThan(3);
  expect(server.names('jobs')).toEqual([]);
});

test('the result is delivered, and --rm-on goes by the program', async ({ jobs, server, clock, kjob }) => {
  jobs.onCreate((name) => jobs.start(name, 'first'));
  const run = kjob('run -f - --for=main-exit --rm-on succeeded --result /out.json -o json', manifest);
  await clock.until(() => run.events('log').length);
  exitMain({ jobs, server, clock }, 0, '42');
  await run.expect({ code: 0 });
  expect(run.events('end')).toMatchObject([{ state: 'succeeded', reason: 'MainExited', result: 42 }]);
  expect(server.names('jobs')).toEqual([]);
});

test('wait goes on through a preemption, and shows the last lines', async ({ jobs, server, clock, kjob }) => {
  jobs.add('job', { pod, spec: { backoffLimit: 2 } });
  jobs.enqueue('job');
  jobs.start('job');
  const run = kjob('wait job --for=main-exit');
  await clock.advance(SECOND);
  jobs.preempt('job');
  await clock.advance(20 * SECOND);
  jobs.start('job', 'broken');
  exitMain({ jobs, server, clock }, 3);
  await run.expect({ code: 3, stderr: /last lines of job-1\/main:\n {2}broken/ });
  expect(server.writes).toEqual([]);
});

test('what cannot work with it is refused', async ({ server, kjob }) => {
  await kjob('run -f - --for=main-exit -d', manifest).expect({ code: 125, stderr: /--for cannot go with --detach/ });
  const line = 'run -f - --for=main-exit --result /out/a --result-via sidecar';
  await kjob(line, manifest).expect({ code: 125, stderr: /only when the pod ends/ });
  expect(server.writes).toEqual([]);
});
