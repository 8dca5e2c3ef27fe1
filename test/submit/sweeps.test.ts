import { expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const SWEEP = 'run tune --image busybox:1.35 --matrix N=a,b,c,d,e';
const points = (...indexes) => indexes.map((index) => `tune-${index}`);

test('--max-active submits the next point only when one has ended', async ({ jobs, kjob, server, clock }) => {
  const run = kjob(`${SWEEP} --max-active 2`);
  for (const [ending, exitCode, submitted] of [
    [1, 0, 2],
    [2, 4, 3],
    [0, 0, 4],
    [4, 9, 5],
    [3, 0, 5],
  ]) {
    await clock.advance(MINUTE);
    expect(server.names('jobs')).toEqual(points(0, 1, 2, 3, 4).slice(0, submitted));
    jobs.finish(`tune-${ending}`, { exitCode });
  }
  await run.expect({ code: 4 });
});

test('without --max-active all points are submitted at once, under one watch of Jobs', async ({
  kjob,
  server,
  clock,
}) => {
  kjob(SWEEP);
  await clock.advance(SECOND);
  expect(server.names('jobs')).toEqual(points(0, 1, 2, 3, 4));
  expect(server.received('watch jobs')).toHaveLength(1);
});

test('a point that is refused frees its slot, and the others run', async ({ jobs, kjob, server }) => {
  server.intercept('create jobs tune-1', failWith(422, 'Invalid'));
  jobs.runEach(SECOND);
  await kjob(`${SWEEP} --max-active 1 -q`).expect({
    code: 123,
    stderr: /left in the cluster: job\/tune-0, job\/tune-2/,
  });
  expect(server.names('jobs')).toEqual(points(0, 2, 3, 4));
});

test('--fail-fast submits nothing after a failure', async ({ jobs, kjob, server }) => {
  jobs.runEach(SECOND, (name) => ({ exitCode: name === 'tune-1' ? 8 : 0 }));
  await kjob(`${SWEEP} --max-active 1 --fail-fast`).expect({ code: 8 });
  expect(server.writes).toEqual(points(0, 1).map((name) => `create jobs ${name}`));
});

test('--timeout covers the whole sweep, and submits nothing once it has passed', async ({ jobs, kjob, server }) => {
  jobs.runEach(10 * SECOND);
  await kjob(`${SWEEP} --max-active 1 --timeout 25s`).expect({ code: 124 });
  expect(server.names('jobs')).toEqual(points(0, 1, 2));
});

test('--reattach counts the points that still run before it submits any', async ({ jobs, kjob, server, clock }) => {
  await kjob(`${SWEEP} -d`).expect({ code: 0 });
  for (const name of points(0, 1)) server.delete('jobs', server.get('jobs', name));
  jobs.finish('tune-2');
  const run = kjob(`${SWEEP} --max-active 2 --reattach`);
  await clock.advance(MINUTE);
  expect(server.names('jobs')).toEqual(points(2, 3, 4));
  jobs.runEach(SECOND);
  for (const name of points(3, 4)) jobs.finish(name);
  await run.expect({ code: 0 });
  expect(server.writes.slice(5)).toEqual(['create jobs tune-0', 'create jobs tune-1']);
});

test.for([
  ['a sweep', `${SWEEP} -d`, SWEEP],
  ['a Job', `${SWEEP} -d`, 'run tune --image busybox:1.35'],
  ['a sweep with the name of a Job', 'run tune --image busybox:1.35 -d', SWEEP],
  ['a sweep whose points have moved', `${SWEEP} -d`, `${SWEEP.replace('a,b', 'b,a')} --reattach`],
])('%s is refused whole where its name is taken', async ([, first, second], { kjob, server }) => {
  await kjob(first).expect({ code: 0 });
  const before = server.writes;
  await kjob(second).expect({ code: 125, stderr: /kubectl kjob delete tune/ });
  expect(server.writes).toEqual(before);
});

test('wait for a sweep also waits for the points that are submitted later', async ({ jobs, kjob, clock }) => {
  jobs.runEach(10 * SECOND, (name) => ({ exitCode: name === 'tune-4' ? 6 : 0 }));
  kjob(`${SWEEP} --max-active 2`);
  await clock.advance(SECOND);
  const wait = await kjob('wait tune -o json').expect({ code: 6 });
  expect(
    wait
      .events('end')
      .map(({ job }) => job)
      .sort(),
  ).toEqual(points(0, 1, 2, 3, 4));
});

test('wait for a sweep that lacks a point does not succeed', async ({ jobs, kjob, server }) => {
  jobs.runEach(SECOND);
  await kjob(SWEEP).expect({ code: 0 });
  server.delete('jobs', server.get('jobs', 'tune-3'));
  await kjob('wait tune').expect({ code: 125, stderr: /tune-3/ });
});
