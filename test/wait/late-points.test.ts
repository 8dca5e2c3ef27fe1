import { expect } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

/** Leaves a sweep of three without this point. Returns a function that submits it. */
async function sweepWithout(missing, { kjob, server, jobs }) {
  await kjob('run tune --image busybox:1.35 --matrix N=a,b,c -d').expect({ code: 0 });
  const job = server.get('jobs', missing);
  server.delete('jobs', job);
  for (const name of server.names('jobs')) jobs.start(name);
  return () => server.put('jobs', job);
}
const finishAll = (server, jobs) => server.names('jobs').forEach((name) => jobs.finish(name));

test('a point that comes 50 s late is waited for, with a notice', async ({ kjob, server, jobs, clock }) => {
  const submit = await sweepWithout('tune-2', { kjob, server, jobs });
  const run = kjob('wait tune');
  await clock.advance(HOUR);
  finishAll(server, jobs);
  await clock.advance(50 * SECOND);
  submit();
  jobs.finish('tune-2', { exitCode: 7 });
  await run.expect({ code: 7, stderr: /waiting for tune-2 to be submitted, until .* for 1m\n/ });
});

test.for([
  ['the last point, just after the others ended', 'tune-2', 0, 60],
  ['an earlier point', 'tune-0', 0, 10],
  ['the last point, long after the others ended', 'tune-2', HOUR, 0],
])('without %s, wait gives 125 in bounded time', async ([, missing, ageMs, seconds], { kjob, server, jobs, clock }) => {
  await sweepWithout(missing, { kjob, server, jobs });
  finishAll(server, jobs);
  await clock.advance(ageMs);
  const run = await kjob('wait tune').expect({ code: 125, stderr: new RegExp(`${missing}: never submitted`) });
  expect(Math.round(run.seconds)).toBe(seconds);
});

test('--timeout ends the wait for a point', async ({ kjob, server, jobs }) => {
  await sweepWithout('tune-2', { kjob, server, jobs });
  finishAll(server, jobs);
  const run = await kjob('wait tune --timeout 20s').expect({ code: 124, stderr: /tune-2: the --timeout of 20s/ });
  expect(run.seconds).toBeLessThan(21);
});

test('--for running waits for a point as long as the others hold the slots', async ({ kjob, server, jobs, clock }) => {
  const submit = await sweepWithout('tune-2', { kjob, server, jobs });
  const run = kjob('wait tune --for running');
  await clock.advance(5 * MINUTE);
  submit();
  jobs.start('tune-2');
  await run.expect({ code: 0 });
});
