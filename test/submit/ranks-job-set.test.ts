import { expect } from 'vitest';
import { afterEffect, reset } from '../support/api-server/faults.ts';
import { JobSetController } from '../support/api-server/job-set-controller.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run ddp --image=x --nodes=2 --retries=1';
const JOB_SET_NAME = 'jobset.sigs.k8s.io/jobset-name';

const variablesOf = ({ template }) =>
  Object.fromEntries(
    template.spec.template.spec.containers[0].env.map(({ name, value, valueFrom }) => [
      name,
      value ?? valueFrom.fieldRef.fieldPath,
    ]),
  );

test('each rank is a group that keeps its host name, and a lost reply makes one JobSet', async ({
  kjob,
  server,
  jobs,
}) => {
  server.serve('jobsets');
  jobs.addQueue();
  server.intercept('create jobsets', afterEffect(reset), { times: 1 });
  await kjob(`${RUN} --queue=main --ttl=1h --deadline=1m -d`).expect({ code: 0, stdout: 'ddp\n' });
  expect(server.writes).toEqual(['create jobsets ddp', 'create services ddp']);
  const { metadata, spec } = server.get('jobsets', 'ddp');
  expect(metadata.labels).toEqual({ 'kueue.x-k8s.io/queue-name': 'main' });
  expect(spec).toMatchObject({
    suspend: true,
    ttlSecondsAfterFinished: 3600,
    failurePolicy: { maxRestarts: 1, restartStrategy: 'BlockingRecreate' },
  });
  expect(spec.replicatedJobs.map(({ name }) => name)).toEqual(['rank0', 'rank1']);
  const { template, ...job } = spec.replicatedJobs[1].template.spec;
  expect(job).toEqual({
    completionMode: 'NonIndexed',
    completions: 1,
    parallelism: 1,
    backoffLimit: 0,
    activeDeadlineSeconds: 60,
  });
  expect(template.metadata.annotations).toEqual({ 'batch.kubernetes.io/job-completion-index': '1' });
  expect(template.spec).toMatchObject({ hostname: 'ddp-1', subdomain: 'ddp' });
  expect(variablesOf(spec.replicatedJobs[1])).toMatchObject({
    MASTER_ADDR: 'ddp-0.ddp',
    NNODES: '2',
    JOB_COMPLETION_INDEX: "metadata.annotations['batch.kubernetes.io/job-completion-index']",
    KJOB_NAME: `metadata.labels['${JOB_SET_NAME}']`,
    KJOB_RESTART_ATTEMPT: "metadata.labels['jobset.sigs.k8s.io/restart-attempt']",
  });
  const service = server.get('services', 'ddp');
  expect([service.spec.selector, service.metadata.ownerReferences[0].uid]).toEqual([
    { [JOB_SET_NAME]: 'ddp' },
    metadata.uid,
  ]);
});

test.for(['--nodes=9', '--annotation=kueue.x-k8s.io/podset-required-topology=rack'])(
  'with %s the ranks are one group, and their other names are announced',
  async (flag, { kjob, server }) => {
    server.serve('jobsets');
    await kjob(`${RUN} ${flag} -d`).expect({ code: 0, stderr: /rank i has the address ddp-ranks-0-i.ddp/ });
    const [group, ...others] = server.get('jobsets', 'ddp').spec.replicatedJobs;
    expect([group.template.spec.completionMode, others]).toEqual(['Indexed', []]);
    expect(variablesOf(group)).toMatchObject({
      MASTER_ADDR: 'ddp-ranks-0-0.ddp',
      PET_MASTER_ADDR: 'ddp-ranks-0-0.ddp',
    });
  },
);

test('the client leaves restarts to the JobSet, and reports the rank that failed last time', async ({
  kjob,
  server,
  jobs,
  clock,
}) => {
  const sets = new JobSetController(server, jobs);
  sets.onCreate((name) => sets.start(name, 'first'));
  const run = kjob(`${RUN} --prefix=never --rm`);
  await clock.until(() => run.stdout.split('first').length === 3);
  jobs.finish('ddp-rank0-0', { exitCode: 3 });
  sets.restart('ddp');
  sets.start('ddp', 'second');
  await clock.until(() => run.stdout.split('second').length === 3);
  jobs.finish('ddp-rank1-0', { exitCode: 4 });
  sets.end('ddp', 'ddp-rank1-0');
  await run.expect({ code: 4, stderr: /failed after \w+: rank 1: container main exited with code 4/ });
  expect(server.writes).toEqual(['create jobsets ddp', 'create services ddp', 'delete jobsets ddp']);
});

test("--reattach finds the JobSet, and result has each rank's from the last attempt", async ({
  kjob,
  server,
  jobs,
  clock,
}) => {
  const sets = new JobSetController(server, jobs);
  sets.onCreate((name) => sets.start(name));
  await kjob(`${RUN} --result=/r -d`).expect({ code: 0 });
  const run = kjob(`${RUN} --result=/r --reattach -o json`);
  await clock.until(() => run.events('state').some(({ state }) => state === 'running'));
  jobs.finish('ddp-rank0-0', { message: 'stale' });
  jobs.finish('ddp-rank1-0', { exitCode: 3 });
  sets.restart('ddp');
  for (const rank of [1, 0]) jobs.finish(`ddp-rank${rank}-0`, { message: `r${rank}` });
  sets.end('ddp');
  await run.expect({ code: 0, stderr: /reattached to jobset\/ddp/ });
  expect(run.stdout).not.toMatch(/stale/);
  const { items } = (await kjob('result ddp -o json').expect({ code: 0 })).json;
  expect(items.map(({ index, result }) => `${index} ${result}`)).toEqual(['0 r0', '1 r1']);
  await kjob(`${RUN} --result=/r --reattach --retries=2`).expect({ code: 125, stderr: /restarts/ });
});

test.for([
  ['', 'create jobsets', 'you may not create jobsets'],
  ['', 'get jobsets', 'you may not get jobsets'],
  [' --matrix=A=1,2', undefined, 'the points of a sweep cannot be JobSets'],
])('--detach is refused where the client must restart: %s %s', async ([flags, denied, why], { kjob, server }) => {
  server.serve('jobsets');
  if (denied) server.deny(denied);
  await kjob(`${RUN}${flags} -d`).expect({ code: 125, stderr: new RegExp(`since ${why}.*Leave out --detach`) });
  expect(server.writes).toEqual([]);
});

test('a name is too long for a JobSet once that of its Job would pass 63 characters', async ({ kjob, server }) => {
  server.serve('jobsets');
  const line = (length) => `run ${'a'.repeat(length)} --image=x --nodes=2 --retries=1 -d`;
  await kjob(line(55)).expect({ code: 0 });
  await kjob(line(56)).expect({ code: 125, stderr: /the name is too long for a JobSet/ });
});

test('--reattach follows the Job of a run from before the cluster had JobSets', async ({
  kjob,
  server,
  jobs,
  clock,
}) => {
  const first = kjob(RUN);
  await clock.until(() => server.get('services', 'ddp'));
  first.interrupt();
  await first.expect({ code: 130 });
  server.serve('jobsets');
  jobs.finish('ddp');
  await kjob(`${RUN} --reattach`).expect({ code: 0, stderr: /reattached to job\/ddp/ });
  expect(server.names('jobsets')).toEqual([]);
});
