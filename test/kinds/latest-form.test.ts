import { expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { MINUTE, SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const submit = (kjob, args) => kjob(`run ${args} --image busybox:1.35 -d`).expect({ code: 0 });
const latest = async (kjob) => (await kjob('status @latest -o json').expect({ code: 0 })).json.name;

test('@latest is my newest Job, even within one second', async ({ kjob, jobs, server, clock }) => {
  for (const name of ['b', 'c', 'a']) {
    await submit(kjob, name);
    clock.jump(5);
  }
  expect(
    new Set(
      server
        .store('jobs')
        .all()
        .map(({ metadata }) => metadata.creationTimestamp),
    ).size,
  ).toBe(1);
  clock.jump(MINUTE);
  jobs.add('unmarked');
  server.patch('jobs', jobs.add('theirs'), { metadata: { annotations: { 'kubectl-kjob/submitted-by': 'other' } } });
  expect(await latest(kjob)).toBe('a');
});

test('every command that takes a name takes it, and says which Job it is', async ({ kjob, jobs, server, clock }) => {
  await submit(kjob, 'train --result /out/r');
  const stderr = /@latest is job\/train\n/;
  for (const verb of ['suspend', 'resume']) await kjob(`${verb} @latest`).expect({ code: 0, stderr });
  jobs.start('train', 'hello');
  jobs.finish('train', { message: '7' });
  for (const verb of ['logs', 'watch']) await kjob(`${verb} @latest`).expect({ code: 0, stdout: 'hello\n', stderr });
  await kjob('result @latest').expect({ code: 0, stdout: '7', stderr });
  await kjob('wait @latest').expect({ code: 0, stderr });
  await kjob('wait @latest --next').expect({ code: 125, stderr: /cannot go with --next/ });
  clock.jump(SECOND);
  await kjob('run copy --from @latest -d').expect({ code: 0, stderr });
  await kjob('delete @latest').expect({ code: 0, stderr: /@latest is job\/copy\n/ });
  expect(server.names('jobs')).toEqual(['train']);
});

test('a sweep counts from its start, and again once it is fixed', async ({ kjob, jobs, server, clock }) => {
  const line = 'run tune --image busybox:1.35 --matrix N=a,b --max-active 1 --reattach';
  const sweep = kjob(line);
  await clock.advance(5 * SECOND);
  await submit(kjob, 'quick');
  await clock.advance(5 * SECOND);
  jobs.finish('tune-0');
  await clock.until(() => server.get('jobs', 'tune-1'));
  jobs.finish('tune-1', { exitCode: 1 });
  await sweep.expect({ code: 1 });
  expect(await latest(kjob)).toBe('quick');
  jobs.runEach(SECOND);
  await kjob(`${line} --replace-failed`).expect({ code: 0 });
  await kjob('wait @latest').expect({ code: 0, stderr: /@latest is the sweep tune\n.*2 of 2 Jobs/s });
  await kjob('run --from @latest').expect({ code: 125, stderr: /"tune" is a sweep/ });
});

test("before Kubernetes 1.28 it goes by the kubeconfig's user", async ({ kjob, server }) => {
  server.intercept('create selfsubjectreviews', failWith(404, 'NotFound'));
  await submit(kjob, 'train');
  expect(await latest(kjob)).toBe('train');
});

test('it is an error where I have submitted nothing, and no other word takes an @', async ({ kjob, jobs }) => {
  jobs.add('latest');
  await kjob('delete @latest').expect({
    code: 125,
    stderr: /no Job in namespace ml was submitted with kjob by "test"/,
  });
  await kjob('status @newest').expect({ code: 125, stderr: /cannot be the name of a Job/ });
});

test.for(['logs @', 'delete @l', 'run --from @'])('"%s" is completed', async (typed, { kjob }) => {
  await kjob(`__complete ${typed}`).expect({ code: 0, stdout: '@latest\n:4\n' });
});
