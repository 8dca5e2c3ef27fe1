import { describe, expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { ownerReference } from '../support/api-server/job-controller.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { conforming } from '../support/schema.ts';

const PARENTS = '* jobsets,trainjobs,rayjobs';
const TEAM = { labels: { team: 'ml' } };

describe('a name', () => {
  test.for(['set', 'jobset/set', 'JobSets/set', 'jobset.jobset.x-k8s.io/set'])(
    '%s finds the JobSet',
    async (name, { kjob, jobSets }) => {
      jobSets.add();
      expect((await kjob(`status ${name} -o json`).expect({ code: 0 })).json.kind).toBe('JobSet');
    },
  );

  test('is a Job first, which then costs no request for a parent', async ({ kjob, server, jobs, jobSets }) => {
    jobSets.add();
    jobs.add('set');
    jobs.finish('set', { exitCode: 5 });
    for (const command of ['wait set', 'wait set --await']) await kjob(command).expect({ code: 5 });
    for (const command of ['status set', 'logs set', 'list -o json', 'delete set', 'run set --image=x -d'])
      await kjob(command).expect({ code: 0 });
    expect(server.received(PARENTS)).toEqual([]);
  });

  test('with job/ is never a parent', async ({ kjob, jobSets }) => {
    jobSets.add();
    await kjob('status job/set').expect({ code: 125, stderr: /no Job or sweep named "set"/ });
  });

  test('says which kind or permission is missing', async ({ kjob, server }) => {
    await kjob('status jobset/set').expect({ code: 125, stderr: /the server has no jobsets/ });
    server.serve('jobsets');
    await kjob('status jobset/set').expect({ code: 125, stderr: /no JobSet named "set"/ });
    server.deny(PARENTS);
    await kjob('status jobset/set').expect({ code: 125, stderr: /you may not get jobsets/ });
  });

  test.for(['set --await', 'jobset/set --await', 'set --next', '-l team=ml --kind all --await'])(
    'wait %s sees a JobSet that comes later',
    async (args, { kjob, clock, jobs, jobSets }) => {
      const run = kjob(`wait ${args}`);
      await clock.advance(10 * SECOND);
      jobSets.add('set', TEAM);
      await clock.advance(5 * SECOND);
      jobs.finish('set-worker-0', { exitCode: 7 });
      jobSets.end('set', 'set-worker-0');
      await run.expect({ code: 7, stderr: /jobset\/set was created/ });
    },
  );

  test.for(['wait ray', 'wait ray --await'])(
    'in %s is the parent and not its Job of that name, unless only that can be read',
    async (command, { kjob, server, jobs }) => {
      server.serve('rayjobs');
      const rayJob = server.put('rayjobs', { metadata: { name: 'ray' }, status: { jobDeploymentStatus: 'Failed' } });
      server.patch('jobs', jobs.add('ray'), { metadata: { ownerReferences: [ownerReference(rayJob)] } });
      jobs.finish('ray');
      await kjob(command).expect({ code: 1 });
      server.deny(PARENTS);
      await kjob(command).expect({ code: 0 });
    },
  );

  test('that two parents have is refused', async ({ kjob, server, jobSets }) => {
    server.serve('rayjobs');
    server.put('rayjobs', { metadata: { name: 'set' } });
    jobSets.add();
    await kjob('delete set').expect({ code: 125, stderr: /"set" could mean jobset\/set and rayjob\/set/ });
  });

  test('is completed', async ({ kjob, jobSets }) => {
    jobSets.add();
    await kjob('__complete status jobset/').expect({ code: 0, stdout: /^jobset\/set\n/ });
    await kjob('__complete status se').expect({ code: 0, stdout: /^set$/m });
  });
});

test.for(['absent', 'forbidden', 'failing'])(
  'where the kinds are %s, nothing is said of them',
  async (state, { kjob, server, jobs }) => {
    if (state === 'forbidden') server.deny(PARENTS);
    if (state === 'failing') server.intercept('list jobsets', failWith(500));
    jobs.add('train');
    const list = await kjob('list').expect({ code: 0, stdout: /^train /m, stderr: '' });
    expect(list.seconds).toBe(0);
    await kjob('status typo').expect({ code: 125, stderr: /^[^\n]*there is no Job or sweep named "typo"/ });
  },
);

describe('--kind', () => {
  test('widens what scripts read, while the table shows every kind', async ({ kjob, jobs, jobSets }) => {
    jobSets.add('set', {}, { worker: {} });
    jobSets.start();
    jobs.add('train');
    await kjob('list').expect({
      code: 0,
      stdout: /^NAME.*\njobset\/set +running .*1\/1.*\nset-worker-0 .*\ntrain .*\n$/,
    });
    await kjob('list --kind job --no-headers').expect({ code: 0, stdout: /^set-worker-0 / });
    const batchJobs = 'job.batch/set-worker-0\njob.batch/train\n';
    await kjob('list -o name').expect({ code: 0, stdout: batchJobs });
    await kjob('list -o name --kind jobset').expect({ code: 0, stdout: `jobset.jobset.x-k8s.io/set\n${batchJobs}` });
    const { items } = conforming('list', (await kjob('list -o json --kind all').expect({ code: 0 })).stdout);
    expect(items.map(({ kind, owner }) => [kind, owner])).toEqual([
      ['JobSet', null],
      ['Job', { kind: 'JobSet', name: 'set' }],
      ['Job', null],
    ]);
  });

  test('widens a selector', async ({ kjob, server, jobs, jobSets }) => {
    jobSets.add('set', TEAM);
    jobs.finish('set-worker-0', { exitCode: 7 });
    jobSets.end('set', 'set-worker-0');
    jobs.finish(jobs.add('train', TEAM).metadata.name);
    await kjob('wait -l team=ml').expect({ code: 0 });
    await kjob('wait -l team=ml --kind jobset').expect({ code: 7 });
    await kjob('delete -l team=ml --yes').expect({ code: 0, stdout: 'job.batch/train deleted\n' });
    await kjob('delete -l team=ml --yes --kind all').expect({
      code: 0,
      stdout: 'jobset.jobset.x-k8s.io/set deleted\n',
    });
    expect(server.names('jobs')).toEqual([]);
  });

  test('refuses an unknown kind, and names a missing permission unless it is all', async ({ kjob, server }) => {
    await kjob('list --kind jobset,pod').expect({ code: 125, stderr: /--kind cannot be "pod"/ });
    server.deny(PARENTS);
    await kjob('list --kind jobset').expect({ code: 125, stderr: /you may not list jobsets/ });
    await kjob('list --kind all').expect({ code: 0 });
  });
});

test('watch prints the changes of a JobSet that comes later', async ({ kjob, clock, jobSets }) => {
  const run = kjob('watch');
  await clock.advance(SECOND);
  jobSets.add();
  jobSets.start();
  await clock.until(() => run.stdout.includes('jobset/set running\n'));
});

test('doctor checks a kind only where the cluster has it, and prints its rule on request', async ({ kjob, server }) => {
  expect((await kjob('doctor').expect({ code: 0 })).stdout).not.toContain('jobsets');
  server.serve('jobsets');
  server.deny('create jobsets');
  await kjob('doctor').expect({ code: 0, stdout: /create jobsets +no +run is refused for a JobSet/ });
  expect((await kjob('doctor -o yaml').expect({ code: 0 })).stdout).not.toContain('jobsets');
  await kjob('doctor -o yaml --with jobset').expect({ code: 0, stdout: /jobset\.x-k8s\.io\s+resources:\s+- jobsets/ });
});
