import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { gate, openGate } from '../support/gates.ts';
import { ENDLESS, IMAGE, QUEUED, URGENT, VICTIM } from '../support/jobs.ts';
import { quotaOf, untilAdmitted } from '../support/queue.ts';
import { KUEUE } from '../support/resources.ts';
import { BARE_RULES } from '../support/rules.ts';
import { until } from '../support/until.ts';

const BOTH_ATTEMPTS = { code: 0, stdout: 'first\ncheckpoint\nsecond\n' };
const statusOf = async (stage, name = 'job') =>
  JSON.parse((await stage.kjob(['status', name, '-o', 'json']).expect({ code: 0 })).stdout);

/** Preempts a Job, and gives the quota back once kjob has printed `requeued`. */
async function preempted(stage, { flags = [], requeued = /queued again/ } = {}) {
  await stage.queue();
  const run = stage.follow(stage.job(VICTIM, { labels: QUEUED }), { flags });
  await run.printed(/first/);
  await stage.create('jobs', stage.job(gate(), { name: 'urgent', labels: URGENT }));
  await run.printed(requeued, 'stderr');
  await openGate(stage, { job: 'urgent' });
  return run;
}

test('a Job waits for quota with its position, and no pod runs outside the queue', async ({ stage }) => {
  await stage.queue();
  await stage.create('jobs', stage.job(ENDLESS, { name: 'ahead', labels: QUEUED }));
  await until(async () => (await stage.list('pods')).length);
  const run = stage.kjob(['run', 'job', '--image', IMAGE, '--queue=main', '--cpu=100m', '--', 'echo', 'admitted']);
  await run.printed(/queued in main.*needs 100m CPU: default has no quota free/, 'stderr');
  await stage.kjob(['status', 'job']).expect({ code: 0, stdout: /position 1[^]*RESERVED BY.*\n +ahead/ });
  await stage
    .kjob(['run', 'late', '--image', IMAGE, '--queue=main', '--cpu=100m', '--queue-timeout=3s'])
    .expect({ code: 124, stderr: /position 2[^]*never started/ });
  expect(await stage.list('pods')).toHaveLength(1);
  await stage.remove('jobs/ahead');
  await run.expect({ code: 0, stdout: 'admitted\n', stderr: /admitted by \S+ \(default\) after/ });
});

test('preemption costs no line, --log-dir keeps the deleted pod, and status names the preemptor', async ({ stage }) => {
  const run = await (await preempted(stage, { flags: ['--log-dir=saved'] })).expect(BOTH_ATTEMPTS);
  expect(run.stderr.match(/^kjob: (admitted|preempted by a workload of higher priority; queued again)/gm)).toHaveLength(
    3,
  );
  expect(run.stderr).not.toMatch(/missing/);
  expect(await statusOf(stage)).toMatchObject({
    queue: { evictions: 1 },
    attempts: [{ reason: 'Preempted', preemptedBy: 'urgent' }, { reason: 'Complete' }],
  });
  await stage.kjob(['list', '-o', 'wide']).expect({ code: 0, stdout: /^job +succeeded .* 0 +2 /m });
  await stage.kjob(['logs', 'job']).expect({ code: 0, stdout: 'second\n', stderr: /1 earlier attempt/ });
  expect((await stage.kjob(['logs', 'job', '--log-dir=saved']).expect(BOTH_ATTEMPTS)).stderr).not.toMatch(/missing/);
});

test('preemption is ridden out with no access to Kueue', async ({ stage }) => {
  await stage.grant(BARE_RULES);
  await (await preempted(stage, { requeued: /probably queued in main/ })).expect(BOTH_ATTEMPTS);
});

test('a Kueue that serves only v1beta1 is read the same', async ({ stage }) => {
  const versions = new Set();
  await stage.relay.intercept((exchange) => {
    versions.add(/^\/apis\/kueue.x-k8s.io\/(\w+)/.exec(exchange.url.pathname)?.[1]);
    const isDiscovery = exchange.url.pathname === '/apis/kueue.x-k8s.io';
    return exchange.pass(isDiscovery ? { editLine: (line) => line.replaceAll('v1beta2', 'v1alpha9') } : {});
  });
  await (await preempted(stage)).expect({ ...BOTH_ATTEMPTS, stderr: /admitted by[^]*preempted by/ });
  expect([...versions].filter(Boolean)).toEqual(['v1beta1']);
});

test('a queue that is stopped and drained holds the Job, and is never stuck time', async ({ stage }) => {
  await stage.queue();
  const run = stage.follow(stage.job(VICTIM, { labels: QUEUED }), { flags: ['--stuck-timeout=1s'] });
  await run.printed(/first/);
  await stage.patch('localqueues/main', { spec: { stopPolicy: 'HoldAndDrain' } });
  await run.printed(/LocalQueue was stopped; queued again/, 'stderr');
  await until(async () => (await stage.list('pods')).length === 0);
  await stage.patch('localqueues/main', { spec: { stopPolicy: 'None' } });
  await run.expect(BOTH_ATTEMPTS);
});

test('a Workload that is deleted is replaced, and the Job goes on', async ({ stage }) => {
  await stage.queue();
  const run = stage.follow(stage.job(VICTIM, { labels: QUEUED }));
  await run.printed(/first/);
  await stage.remove(`workloads/${(await stage.list('workloads'))[0].metadata.name}`);
  await run.expect({ code: 0, lines: ['first', 'checkpoint', 'second'] });
});

test('the maximum execution time gives 124', async ({ stage }) => {
  await stage.queue();
  const labels = { ...QUEUED, 'kueue.x-k8s.io/max-exec-time-seconds': '5' };
  await stage.follow(stage.job(ENDLESS, { labels })).expect({ code: 124, stderr: /maximum execution time of 5s/ });
  expect(await statusOf(stage)).toMatchObject({ state: 'failed', exitCode: 124 });
});

test('a missing queue is refused, and a request that can never fit gives 126', async ({ stage }) => {
  await stage.queue();
  const run = (...flags) => stage.kjob(['run', '--image', IMAGE, '--stuck-timeout=1s', ...flags]);
  await run('--queue=mian').expect({ code: 125, stderr: /"mian" does not exist.*main/ });
  await run('--queue=main', '--cpu=2').expect({
    code: 126,
    stderr: /needs 2 CPUs: default is too small \(its quota allows 100m\)/,
  });
  await run('--queue=main', '--gpu=1').expect({ code: 126, stderr: /no quota for nvidia.com\/gpu/ });
  await run('--queue=main', '--priority=absent').expect({ code: 126, stderr: /WorkloadPriorityClass "absent"/ });
  expect(await stage.list('jobs')).toEqual([]);
});

test('too much memory is stuck also while the CPU is busy', async ({ stage }) => {
  await stage.queue();
  await stage.create('jobs', stage.job(ENDLESS, { name: 'ahead', labels: QUEUED }));
  await untilAdmitted(stage);
  await stage
    .kjob(['run', '--image', IMAGE, '--stuck-timeout=1s', '--queue=main', '--cpu=100m', '--memory=2Gi'])
    .expect({ code: 126, stderr: /needs 2Gi memory: default is too small/ });
});

test('a request that a LimitRange forbids gives 126', async ({ stage }) => {
  await stage.queue();
  const limits = [{ type: 'Container', max: { cpu: '50m' } }];
  await stage.create('limitranges', { metadata: { name: 'small' }, spec: { limits } });
  const job = stage.job('true', { labels: QUEUED, container: { resources: { limits: { cpu: '100m' } } } });
  await stage.follow(job, { flags: ['--stuck-timeout=1s'] }).expect({ code: 126, stderr: /LimitRange/ });
});

test('a Job that Kueue fails to start gives 126', async ({ stage }) => {
  await stage.queue();
  const job = stage.job('true', { labels: QUEUED });
  job.spec.template.metadata = { labels: { 'kueue.x-k8s.io/podset': 'another' } };
  await stage.follow(job).expect({ code: 126, stderr: /Kueue could not start it.*conflict[^]*never started/ });
});

test('partial admission is reported', async ({ stage }) => {
  await stage.queue({ resourceGroups: quotaOf({ cpu: '200m' }) });
  const job = stage.job('sleep 1', { labels: QUEUED, spec: { parallelism: 3, completions: 3 } });
  job.metadata.annotations = { 'kueue.x-k8s.io/job-min-parallelism': '1' };
  await stage.follow(job).expect({ code: 0, stderr: /with 2 of 3 pods/ });
});

test('an admission check is waited for, and its rejection gives 126', async ({ stage }) => {
  stage.needs('kueue');
  const name = stage.namespace;
  const condition = {
    type: 'Active',
    status: 'True',
    reason: 'Active',
    message: '',
    lastTransitionTime: '2026-01-01T00:00:00Z',
  };
  const check = {
    apiVersion: 'kueue.x-k8s.io/v1beta2',
    kind: 'AdmissionCheck',
    metadata: { name },
    spec: { controllerName: 'example.com/by-hand' },
  };
  await stage.createGlobal(`${KUEUE}/admissionchecks`, check);
  await stage.cluster.api('PATCH', `${KUEUE}/admissionchecks/${name}/status`, { status: { conditions: [condition] } });
  await stage.queue({ admissionChecksStrategy: { admissionChecks: [{ name }] } });
  const run = stage.follow(stage.job('true', { labels: QUEUED }));
  await run.printed(new RegExp(`waiting for admission check ${name}`), 'stderr');
  const [{ metadata, status }] = await stage.list('workloads');
  const admissionChecks = [{ ...status.admissionChecks[0], state: 'Rejected', message: 'no budget' }];
  await stage.patch(`workloads/${metadata.name}/status`, { status: { admissionChecks } });
  await run.expect({ code: 126, stderr: /Kueue gave up on it.*[Rr]ejected[^]*never started/ });
});
