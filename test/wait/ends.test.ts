import { expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

test.for([0, 7, 124])(
  'wait gives the exit code %i of a Job that ends meanwhile',
  async (exitCode, { jobs, kjob, clock, server }) => {
    jobs.add('train');
    jobs.start('train');
    const run = kjob('wait train -o json');
    await clock.advance(MINUTE);
    expect(run.code).toBeUndefined();
    jobs.finish('train', { exitCode });
    await run.expect({ code: exitCode });
    expect(run.seconds).toBeLessThan(61);
    const end = exitCode ? { state: 'failed', exitCodeSource: 'container' } : { state: 'succeeded' };
    expect(run.events('end')).toMatchObject([{ job: 'train', exitCode, ...end }]);
    expect(server.writes).toEqual([]);
  },
);

test('wait for a Job that failed earlier returns at once, with its last lines', async ({ jobs, kjob }) => {
  jobs.add('train');
  jobs.start('train', 'loss is NaN');
  jobs.finish('train', { exitCode: 3 });
  const run = await kjob('wait train').expect({ code: 3, stdout: '', stderr: /loss is NaN/ });
  expect(run.seconds).toBeLessThan(1);
});

test('wait for a name that no Job has gives 125', async ({ kjob }) => {
  await kjob('wait absent').expect({ code: 125, stderr: /absent/ });
});

test('a Job that is deleted before its end gives 143', async ({ jobs, kjob, clock, server }) => {
  const job = jobs.add('train');
  jobs.start('train');
  const run = kjob('wait train -o json');
  await clock.advance(SECOND);
  server.delete('jobs', job);
  await run.expect({ code: 143 });
  expect(run.events('end')).toMatchObject([{ state: 'deleted', reason: 'Deleted' }]);
});

test('--for running waits through the queue and the start, and no longer', async ({ jobs, kjob, clock }) => {
  jobs.add('train');
  jobs.enqueue('train');
  const run = kjob('wait train --for running');
  await clock.advance(MINUTE);
  jobs.schedule('train');
  await clock.advance(5 * SECOND);
  expect(run.code).toBeUndefined();
  jobs.start('train');
  await run.expect({ code: 0 });
});

test('of several Jobs, the first named that failed gives the code, whichever ended first', async ({
  jobs,
  kjob,
  clock,
}) => {
  for (const name of ['a', 'b', 'c']) jobs.add(name);
  const run = kjob('wait a b c');
  for (const [name, exitCode] of Object.entries({ c: 5, b: 4, a: 0 })) {
    await clock.advance(SECOND);
    expect(run.code).toBeUndefined();
    jobs.finish(name, { exitCode });
  }
  await run.expect({ code: 4 });
});

test('--fail-fast returns with the first failure, and leaves the others running', async ({
  jobs,
  kjob,
  clock,
  server,
}) => {
  for (const name of ['a', 'b']) jobs.add(name, { labels: { team: 'x' } });
  jobs.start('a');
  const run = kjob('wait -l team=x --fail-fast -o json');
  await clock.advance(SECOND);
  jobs.finish('b', { exitCode: 6 });
  await run.expect({ code: 6 });
  expect(run.events('end')).toMatchObject([{ job: 'b' }, { job: 'a', state: 'running', reason: 'FailFast' }]);
  expect(server.writes).toEqual([]);
});

test('Ctrl-C gives 130, and the command that picks the Job up again', async ({ jobs, kjob, clock, server }) => {
  jobs.add('train');
  const run = kjob('wait train');
  await clock.advance(SECOND);
  run.interrupt();
  await run.expect({ code: 130, stderr: /kubectl kjob wait train -n ml/ });
  expect(server.writes).toEqual([]);
});

test('a verdict stands although the pods cannot be read once more', async ({ jobs, kjob, clock, server }) => {
  const job = jobs.add('train');
  jobs.start('train');
  const run = kjob('wait train --reconnect-timeout 20s');
  await clock.advance(SECOND);
  server.intercept('list pods', failWith(503));
  server.patch('jobs', job, { status: { succeeded: 1, conditions: [{ type: 'Complete', status: 'True' }] } });
  await clock.advance(SECOND);
  server.goDown();
  await run.expect({ code: 0 });
});

test('--summary-file gets the end event of each Job', async ({ jobs, kjob, sandbox }) => {
  for (const name of ['a', 'b']) jobs.add(name);
  jobs.finish('a');
  jobs.finish('b', { exitCode: 2 });
  await kjob(['wait', 'a', 'b', '--summary-file', `${sandbox.dir}/ends`]).expect({ code: 2 });
  const ends = sandbox
    .read('ends')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(ends).toMatchObject([
    { job: 'a', exitCode: 0 },
    { job: 'b', exitCode: 2 },
  ]);
});
