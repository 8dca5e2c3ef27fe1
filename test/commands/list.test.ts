import { expect } from 'vitest';
import { hang } from '../support/api-server/faults.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { range } from '../support/until.ts';

function fail(jobs, name, lines, message) {
  void [jobs.add(name), jobs.start(name, ...lines), jobs.finish(name, { exitCode: 1, message })];
}

test("a failed Job's WHY has its last words, and a termination message costs no request", async ({
  jobs,
  kjob,
  server,
}) => {
  fail(jobs, 'logged', ['Traceback', '\x1b[2J\x1b[31mKeyError: lr\x07', '======', '']);
  fail(jobs, 'written', ['noise'], 'no data');
  fail(jobs, 'silent', []);
  const whys = ({ stdout }) =>
    stdout
      .split('\n')
      .slice(1, -1)
      .map((line) => line.split('   ').at(-1).trim());
  expect(whys(await kjob('list').expect({ code: 0, stderr: '' }))).toEqual([
    'container main exited with code 1: KeyError: lr',
    'container main exited with code 1',
    'container main exited with code 1: no data',
  ]);
  expect(
    server
      .received('get pods/log')
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['logged-0', 'silent-0']);
  expect(whys(await kjob('list', { tty: true }).expect({ code: 0 }))).toEqual([
    'exit 1: KeyError: lr',
    'exit 1',
    'exit 1: no data',
  ]);
});

test('only the latest failures are read, at once, and for a second at most', async ({ jobs, kjob, server, clock }) => {
  for (const number of range(1, 5)) fail(jobs, `old-${number}`, ['words']);
  await clock.advance(SECOND);
  for (const number of range(1, 30)) fail(jobs, `new-${number}`, ['words']);
  server.intercept('get pods/log', hang);
  await kjob('list -o json').expect({ code: 0 });
  const run = await kjob('list').expect({ code: 0, stderr: '' });
  expect(run.seconds).toBe(1);
  expect(server.received('get pods/log').map(({ name }) => name.slice(0, 3))).toEqual(Array(30).fill('new'));
});

test("a sweep's summary and its status have them too, also with --result", async ({ jobs, kjob }) => {
  jobs.runEach(SECOND, (name) => ({ exitCode: name === 'tune-1' ? 2 : 0, message: '0.5' }));
  const row = /tune-1 +N=b +failed .* tune-1 began\n/;
  await kjob('run tune --image busybox:1.35 --matrix N=a,b --result /r').expect({ code: 2, stderr: row });
  await kjob('wait tune').expect({ code: 2, stderr: row });
  await kjob('status tune').expect({ code: 0, stdout: row });
});

test("on a terminal a sweep's results and causes share a column", async ({ jobs, kjob }) => {
  jobs.runEach(SECOND, (name) => ({ exitCode: name === 'tune-1' ? 2 : 0, message: '0.5' }));
  const rows = /RESULT OR WHY\ntune-0 .* 0.5\ntune-1 .* tune-1 began\n/;
  await kjob('run tune --image busybox:1.35 --matrix N=a,b --result /r', { tty: true }).expect({
    code: 2,
    stderr: rows,
  });
  await kjob('status tune', { tty: true }).expect({ code: 0, stdout: rows });
});

test('the last line of a program that was killed is not given as the cause', async ({ jobs, kjob, server }) => {
  await kjob('run train --image busybox:1.35 --memory 1Gi -d').expect({ code: 0 });
  void [jobs.start('train', 'loading'), jobs.finish('train', { exitCode: 137 })];
  await kjob('list', { tty: true }).expect({ code: 0, stdout: /exit 137: out of memory\?\n/ });
  expect(server.received('get pods/log')).toEqual([]);
});

test('-o wide shows the GPUs of all pods, and the flavor', async ({ jobs, kjob, server }) => {
  await kjob('run train --image busybox:1.35 --gpu 4 --array 2 -d').expect({ code: 0 });
  jobs.enqueue('train');
  jobs.start('train');
  const admission = { podSetAssignments: [{ flavors: { 'nvidia.com/gpu': 'a100' } }] };
  server.patch('workloads', server.get('workloads', 'job-train'), { status: { admission } });
  await kjob('list -o wide').expect({ code: 0, stdout: /USER +GPUS +FLAVOR .*\n.* test +8 +a100 / });
});

test('--since keeps the Jobs that have not ended, however old', async ({ jobs, kjob, clock }) => {
  for (const name of ['early', 'late', 'running']) void [jobs.add(name), jobs.start(name)];
  jobs.finish('early');
  await clock.advance(10 * MINUTE);
  jobs.finish('late');
  await kjob('list --since 5m -o name').expect({ code: 0, stdout: 'job.batch/late\njob.batch/running\n' });
  await kjob('list --since yesterday').expect({ code: 125, stderr: /--since "yesterday" is not a duration/ });
});
