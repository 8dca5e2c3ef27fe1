import { describe, expect } from 'vitest';
import { Project } from '../code/project.ts';
import { afterEffect, failWith, reset } from '../support/api-server/faults.ts';
import { shellJobSet } from '../support/api-server/job-set-controller.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test as inProcessTest } from '../support/in-process.ts';

const SET = shellJobSet({ leader: 'lead', worker: { container: { name: 'trainer' } } });

/** `run` submits a manifest from stdin. */
const test = inProcessTest.extend({
  run: ({ kjob, jobSets }, use) => {
    jobSets.onCreate();
    return use((flags, manifest = SET) => kjob(`run -f - ${flags}`.trim(), { input: JSON.stringify(manifest) }));
  },
});

const podsOf = (jobSet) => jobSet.spec.replicatedJobs.map(({ template }) => template.spec.template.spec);
const mainsOf = (jobSet) => podsOf(jobSet).map(({ containers }) => containers[0]);

test('a create whose reply is lost makes one JobSet, and --rm deletes it at its end', async ({
  run,
  server,
  clock,
  jobs,
  jobSets,
}) => {
  server.intercept('create jobsets', afterEffect(reset), { times: 1 });
  const running = run('--rm');
  await clock.advance(10 * SECOND);
  jobs.finish('set-worker-0', { exitCode: 7 });
  jobSets.end('set', 'set-worker-0');
  await running.expect({ code: 7, stderr: /^kjob: created jobset\/set in ml\n.*deleted jobset\/set\n$/ms });
  expect(server.writes).toEqual(['create jobsets set', 'delete jobsets set']);
});

describe('flags', () => {
  test('of a pod go to every group, and the others to the JobSet', async ({ run, server, jobs }) => {
    jobs.addQueue();
    await run('-d -e A=1 --secret-env B=2 --queue main --retries 3 --ttl 1h --label team=ml').expect({
      code: 0,
      stdout: 'set\n',
    });
    const jobSet = server.get('jobsets', 'set');
    expect(jobSet.metadata.labels).toEqual({ team: 'ml', 'kueue.x-k8s.io/queue-name': 'main' });
    expect(jobSet.spec).toMatchObject({
      suspend: true,
      failurePolicy: { maxRestarts: 3 },
      ttlSecondsAfterFinished: 3600,
    });
    expect(mainsOf(jobSet).map(({ env }) => env.map(({ name }) => name))).toEqual([
      ['A', 'B'],
      ['A', 'B'],
    ]);
    expect(server.get('secrets', 'set-kjob-env').metadata.ownerReferences).toMatchObject([
      { kind: 'JobSet', uid: jobSet.metadata.uid },
    ]);
  });

  test('go only to the groups that have the container of -c', async ({ run, server }) => {
    const { json } = await run('--dry-run -o json -c trainer --image=new -- python').expect({ code: 0 });
    expect(mainsOf(json).map(({ image, command }) => `${image} ${command}`)).toEqual([
      'busybox:1.35 sh,-c,lead',
      'new python',
    ]);
    await run('-c typo').expect({ code: 125, stderr: /jobset\/set has no container "typo".*main and trainer/s });
    expect(server.writes).toEqual([]);
  });

  test('--code is stored once for all groups, and goes with the JobSet', async ({ run, server, sandbox }) => {
    await run(`-d --code=${new Project(sandbox).write({ 'a.py': 'pass' }).dir}`).expect({ code: 0 });
    const jobSet = server.get('jobsets', 'set');
    const [chunk, ...others] = server.names('configmaps');
    expect(others).toEqual([]);
    for (const { volumes, initContainers } of podsOf(jobSet)) {
      expect([initContainers[0].name, volumes.at(-1).projected.sources]).toEqual([
        'kjob-code',
        [{ configMap: { name: chunk } }],
      ]);
    }
    server.delete('jobsets', jobSet);
    expect(server.names('configmaps')).toEqual([]);
  });

  test('--log-to wraps the command of each group', async ({ run }) => {
    const { json } = await run('--dry-run -o json --log-to pvc/logs').expect({ code: 0 });
    expect(mainsOf(json).map(({ command }) => [command[4], command.at(-1)])).toEqual([
      ['/kjob-log-claim/set', 'lead'],
      ['/kjob-log-claim/set', 'work'],
    ]);
  });

  test.for([
    '--array=2',
    '--matrix=A=1,2',
    '--nodes=2',
    '--deadline=1h',
    '--result=/r',
    '--no-rerun',
    '--overrides={}',
    '--for=main-exit',
  ])('%s is refused by name', async (flag, { run, server }) => {
    await run(flag).expect({ code: 125, stderr: new RegExp(`${flag.split('=')[0]}\\S* cannot be used with a JobSet`) });
    expect(server.writes).toEqual([]);
  });

  test('--stdin is refused by name', async ({ kjob, sandbox, server }) => {
    const file = sandbox.write('set.json', JSON.stringify(SET));
    await kjob(`run -f ${file} --stdin`).expect({ code: 125, stderr: /--stdin cannot be used with a JobSet/ });
    expect(server.writes).toEqual([]);
  });
});

test.for([
  [{ ...SET, spec: undefined }, /the JobSet has no spec/],
  [{ ...SET, spec: { replicatedJobs: 'many' } }, /jobset\/set has no pod template/],
  [{ ...SET, spec: { replicatedJobs: [{ name: 'a', template: {} }] } }, /group "a".* must be a mapping/],
  [shellJobSet({ a: { pod: { containers: [] } } }), /group "a" has no containers/],
  [shellJobSet({ a: { container: { env: [{ name: 'N', value: 1 }] } } }), /env\[0\]\.value must be text/],
  [{ ...SET, apiVersion: 'v1' }, /Use apiVersion jobset.x-k8s.io\/v1alpha2/],
])('a broken manifest is refused: %#', async ([manifest, stderr], { run }) => {
  await run('-e A=1', manifest).expect({ code: 125, stderr });
});

test('a cluster without JobSets says so, and nothing is left', async ({ kjob, server }) => {
  const manifests = {
    apiVersion: 'v1',
    kind: 'List',
    items: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' } }, SET],
  };
  for (const command of ['run -f -', 'run -f - -d']) {
    await kjob(command, { input: JSON.stringify(manifests) }).expect({
      code: 125,
      stderr: /the server has no jobsets/,
    });
  }
  expect(server.names('configmaps')).toEqual([]);
});

test('the JobSet is taken back if what it needs is refused', async ({ run, server }) => {
  server.intercept(
    ({ verb, resource, isDryRun }) => verb === 'create' && resource === 'secrets' && !isDryRun,
    failWith(422),
  );
  await run('--secret-env A=1').expect({ code: 125 });
  expect(server.names('jobsets')).toEqual([]);
});

describe('a name that is taken', () => {
  test('is followed with --reattach, unless anything differs', async ({ run, server, jobSets }) => {
    await run('-d -e A=1').expect({ code: 0 });
    await run('-e A=1').expect({
      code: 125,
      stderr: /jobset\/set already exists.*same submission.*delete jobset\/set/s,
    });
    await run('--reattach -e A=2').expect({ code: 125, stderr: /what differs: env\b/ });
    await run('--reattach -e A=1 --retries=1').expect({ code: 125, stderr: /what differs: other settings/ });
    jobSets.end();
    await run('--reattach -e A=1').expect({ code: 0, stderr: /reattached to jobset\/set/ });
    expect(server.names('jobsets')).toEqual(['set']);
  });

  test.for(['--replace', '--reattach --replace-failed'])(
    'is freed by %s once the JobSet has failed',
    async (flags, { run, server, jobSets }) => {
      await run('-d').expect({ code: 0 });
      await run(`-d -e A=1 ${flags}`).expect({ code: 125, stderr: /jobset\/set has not finished/ });
      jobSets.end('set', 'set-worker-0');
      await run(`-d -e A=1 ${flags}`).expect({ code: 0 });
      expect(server.writes).toEqual(['create jobsets set', 'delete jobsets set', 'create jobsets set']);
    },
  );

  test('by a Job is refused, since the name would mean that Job', async ({ run, server, jobs }) => {
    jobs.finish(jobs.add('set').metadata.name);
    await run('-d').expect({ code: 125, stderr: /job\/set already exists/ });
    await run('-d --replace').expect({ code: 0 });
    expect(server.writes).toEqual(['delete jobs set', 'create jobsets set']);
  });
});

test('--timeout deletes a JobSet only if none of its pods ever started', async ({ run, server, clock, jobs }) => {
  await run('--timeout=1m').expect({ code: 124, stderr: /deleted jobset\/set, which never started/ });
  const running = run('--timeout=1m');
  await clock.advance(SECOND);
  jobs.start('set-worker-0');
  await running.expect({ code: 124, stderr: /Pick it up again with: kubectl kjob watch jobset\/set -n ml/ });
  expect(server.names('jobsets')).toEqual(['set']);
});

test('@latest is the JobSet that came after a Job', async ({ run, kjob, clock }) => {
  await kjob('run train --image=x -d').expect({ code: 0 });
  await clock.advance(SECOND);
  await run('-d').expect({ code: 0 });
  await kjob('status @latest').expect({ code: 0, stderr: 'kjob: @latest is jobset/set\n' });
  await kjob('run --from @latest').expect({ code: 125, stderr: /--from cannot copy a JobSet/ });
});
