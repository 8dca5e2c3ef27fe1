import { describe, expect, test } from 'vitest';
import { currentWorkload } from '../../src/objects/kueue.ts';
import { factsOf } from '../../src/output/facts.ts';
import { aJob, aPod, at, aWorkload, exited, is, isNot, queuedJob, reportAfter, running } from './builders.ts';

const FULL = "couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor a, 1 more needed";
const ADMITTED = [is('QuotaReserved', {}, 10), is('Admitted', {}, 10)];
const PREEMPTED = [
  is('Evicted', { reason: 'Preempted', message: 'Preempted (UID: w, JobUID: urgent-uid)' }, 30),
  is('Preempted', { reason: 'InClusterQueue' }, 30),
];
const pending = (message, reason = 'Pending') => aWorkload([isNot('QuotaReserved', { reason, message })]);
const evicted = (reason, spec, status) =>
  aWorkload([is('Evicted', { reason, message: 'The workload is deactivated due to a cause' })], spec, status);
const resumed = (parts = {}) =>
  queuedJob({ ...parts, spec: { suspend: false, ...parts.spec }, status: { startTime: at(10), ...parts.status } });

test.each([
  ['no conditions yet', aWorkload(), 'queued', /^$/],
  ['a full queue', pending(FULL), 'queued', 'short of quota'],
  ['a full queue, in the finer vocabulary', pending(FULL, 'WaitingForQuota'), 'queued', 'short of quota'],
  ['admitted a moment ago', aWorkload([is('QuotaReserved'), is('Admitted')]), 'queued', /^$/],
  ['admitted long ago', aWorkload(ADMITTED), 'queued', 'has not unsuspended'],
  ['finished, before the Job shows it', aWorkload([is('Finished', { reason: 'Succeeded' })]), 'queued', /^$/],
  [
    'a slice that is out of sync',
    aWorkload([is('Finished', { reason: 'OutOfSync', message: 'The workload slice is out of sync' })]),
    'queued',
    /^$/,
  ],
  ['deactivation by a person in Kueue 0.9', evicted('InactiveWorkload', { active: false }), 'suspended', 'deactivated'],
  ['a missing LocalQueue', pending("LocalQueue gpu doesn't exist", 'Inadmissible'), 'stuck', 'exist'],
  ['a missing ClusterQueue', pending("ClusterQueue research doesn't exist", 'Misconfigured'), 'stuck', 'research'],
  ['a stopped queue', pending('ClusterQueue research is inactive', 'Inadmissible'), 'queued', 'inactive'],
  [
    'an admission check',
    aWorkload(
      [is('QuotaReserved')],
      {},
      { admissionChecks: [{ name: 'nodes', state: 'Pending', message: 'scaling up' }] },
    ),
    'queued',
    'nodes (scaling up)',
  ],
  [
    'preemption, while still admitted',
    aWorkload([...ADMITTED, ...PREEMPTED]),
    'queued',
    'preempted by a workload of higher priority',
  ],
  [
    'preemption within a cohort',
    aWorkload([PREEMPTED[0], is('Preempted', { reason: 'InCohortReclamation' })]),
    'queued',
    'borrowed',
  ],
  [
    'pods not ready',
    evicted('PodsReadyTimeout', {}, { requeueState: { requeueAt: at(90) } }),
    'queued',
    'not ready in time; backing off until 09:01:30',
  ],
  ['a failed node', evicted('NodeFailures'), 'queued', 'node failed'],
  ['a check to retry', evicted('AdmissionCheck'), 'queued', 'tried again'],
  ['a drained queue', evicted('LocalQueueStopped'), 'queued', 'LocalQueue was stopped'],
  ['an eviction of a new kind', evicted('FlavorMigration'), 'queued', 'FlavorMigration'],
  ['deactivation by a person', evicted('Deactivated', { active: false }), 'suspended', 'deactivated'],
  ['deactivation after a preemption', aWorkload(PREEMPTED, { active: false }), 'suspended', 'deactivated'],
  ['reactivation', evicted('DeactivatedDueToMaximumExecutionTimeExceeded', { active: true }), 'queued', /^$/],
])('%s', (_, workload, state, words) => {
  const report = reportAfter({ job: queuedJob(), workload });
  expect(report).toMatchObject({ state, exitCode: null });
  expect(report.message).toMatch(words);
});

test.each([
  ['DeactivatedDueToMaximumExecutionTimeExceeded', 124],
  ['DeactivatedDueToRequeuingLimitExceeded', 126],
  ['DeactivatedDueToAdmissionCheck', 126],
  ['InactiveWorkloadMaximumExecutionTimeExceeded', 124],
])("Kueue's own %s is a failure with %i, also once it has deleted the Job", (reason, exitCode) => {
  const step = { job: queuedJob(), workload: evicted(reason, { active: false }) };
  expect(reportAfter(step)).toMatchObject({ state: 'failed', exitCode });
  expect(reportAfter({ ...step, presence: 'deleted' })).toMatchObject({ state: 'failed', exitCode });
});

test('the cause of a deactivation is remembered where Evicted keeps its old reason', () => {
  const target = aWorkload([...PREEMPTED, is('DeactivationTarget', { reason: 'RequeuingLimitExceeded' })]);
  const job = queuedJob();
  expect(
    reportAfter({ job, workload: target }, { job, workload: aWorkload(PREEMPTED, { active: false }) }).exitCode,
  ).toBe(126);
});

test.each([
  ['just created', { seconds: 3 }, 'queued'],
  ['long since', {}, 'stuck'],
  ['while Kueue makes those of other Jobs', { lastWorkloadAt: Date.parse(at(40)) }, 'queued'],
  ['long after Kueue made the last', { lastWorkloadAt: Date.parse(at(20)) }, 'stuck'],
  ['where the last is older than the Job', { seconds: 11, lastWorkloadAt: Date.parse(at(-1)) }, 'stuck'],
  ['with no Kueue', { access: { workloads: 'absent' } }, 'stuck'],
  ['while Workloads fail to load', { access: { workloads: 'unknown' } }, 'queued'],
  ['where they are forbidden', { access: { workloads: 'forbidden' } }, 'suspended'],
])('a Job with no Workload, %s', (_, parts, state) => {
  expect(reportAfter({ job: queuedJob(), ...parts }).state).toBe(state);
});

test('a Workload that is being replaced leaves the Job queued, and the unfinished one counts', () => {
  expect(reportAfter({ job: queuedJob(), workload: aWorkload() }, { job: queuedJob() }).state).toBe('queued');
  const [replaced, current] = [
    aWorkload([...ADMITTED, is('Finished', { reason: 'WorkloadSliceReplaced' })]),
    aWorkload(),
  ];
  expect(currentWorkload([current, replaced])).toBe(current);
  expect(reportAfter({ job: resumed(), workload: replaced, pods: [aPod('Running', { main: running })] }).state).toBe(
    'running',
  );
});

test('partial admission, the flavor and the wait are reported', () => {
  const admission = {
    clusterQueue: 'research',
    podSetAssignments: [{ count: 3, flavors: { cpu: 'a100', memory: 'a100' } }],
  };
  const report = reportAfter({
    seconds: 10,
    job: resumed(),
    workload: aWorkload(ADMITTED, { podSets: [{ count: 8 }] }, { admission }),
  });
  expect(factsOf(report).map(({ text }) => text)).toEqual(['admitted by research (a100) with 3 of 8 pods after 10s']);
});

test('a MultiKueue Job runs with no pods here, and is never stuck', () => {
  const job = resumed({ spec: { managedBy: 'kueue.x-k8s.io/multikueue' }, status: { active: 4, ready: 4 } });
  const report = reportAfter({ job, workload: aWorkload(ADMITTED, {}, { clusterName: 'east' }), seconds: 9999 });
  expect(report).toMatchObject({
    state: 'running',
    message: 'its pods run elsewhere, on cluster east',
    counts: { running: 4 },
  });
});

test("a worker cluster's failure to start a MultiKueue Job ends it", () => {
  const job = resumed({ spec: { managedBy: 'kueue.x-k8s.io/multikueue' } });
  const workload = aWorkload([...ADMITTED, is('Finished', { reason: 'FailedToStart', message: 'conflict' }, 20)]);
  expect(reportAfter({ job, workload })).toMatchObject({ state: 'failed', exitCode: 126, finishedAt: at(20) });
});

test.each([
  ['dispatched', [is('QuotaReserved')], { clusterName: 'east' }, 'running'],
  ['not dispatched yet', [is('QuotaReserved')], {}, 'queued'],
  ['evicted', [is('QuotaReserved'), ...PREEMPTED], { clusterName: 'east' }, 'queued'],
])('a MultiKueue Job with no managedBy that is %s', (_, conditions, status, state) => {
  expect(reportAfter({ job: queuedJob(), workload: aWorkload(conditions, {}, status) }).state).toBe(state);
});

describe('a failed index under waitForPodsReady', () => {
  const pods = [aPod('Failed', { main: exited(7) }, { index: 1 })];
  const array = (spec) => ({
    spec: { completionMode: 'Indexed', completions: 4, parallelism: 4, backoffLimitPerIndex: 0, ...spec },
    status: { failed: 1, failedIndexes: '1' },
  });

  test.each([
    ['leaves too few pods', {}, evicted('PodsReadyTimeout'), 'stuck'],
    ['leaves enough', { parallelism: 3 }, evicted('PodsReadyTimeout'), 'queued'],
    ['leaves enough for partial admission', {}, evicted('PodsReadyTimeout', { podSets: [{ minCount: 2 }] }), 'queued'],
    ['is not why the Job was evicted', {}, aWorkload(PREEMPTED), 'queued'],
  ])('%s', (_, spec, workload, state) => {
    expect(reportAfter({ job: queuedJob(array(spec)), workload, pods }).state).toBe(state);
  });

  test('is still named once the Job runs again', () => {
    const schedulingStats = { evictions: [{ reason: 'PodsReadyTimeout', count: 1 }] };
    const step = {
      job: resumed(array()),
      pods: [...pods, aPod('Running', { main: running }, { name: 'b', index: 0 })],
    };
    expect(reportAfter({ ...step, workload: aWorkload(ADMITTED) }).message).toBe('');
    expect(reportAfter({ ...step, workload: aWorkload(ADMITTED, {}, { schedulingStats }) })).toMatchObject({
      state: 'running',
      message: expect.stringMatching(/^index 1.*waitForPodsReady/),
    });
  });

  test('gives its exit code when Kueue stops requeuing', () => {
    const workload = evicted('DeactivatedDueToRequeuingLimitExceeded', { active: false });
    expect(reportAfter({ job: queuedJob(array()), workload, pods })).toMatchObject({ state: 'failed', exitCode: 7 });
  });
});

test('attempts and the timeline outlive the fields that Kueue erases', () => {
  const again = [is('QuotaReserved', {}, 50), is('Admitted', {}, 50), isNot('Evicted')];
  const report = reportAfter(
    { job: queuedJob(), workload: aWorkload(), seconds: 1 },
    { job: resumed(), workload: aWorkload(ADMITTED), pods: [aPod('Running', { main: running })], seconds: 10 },
    { job: queuedJob(), workload: aWorkload([...ADMITTED, ...PREEMPTED]), seconds: 30 },
    { job: resumed({ status: { startTime: at(50) } }), workload: aWorkload(again), seconds: 50 },
  );
  expect(report.attempts).toEqual([
    { startedAt: at(10), endedAt: at(30), reason: 'Preempted', preemptedBy: 'urgent' },
    { startedAt: at(50), endedAt: null, reason: null, preemptedBy: null },
  ]);
  expect(report.timeline.map(({ state, from }) => [state, from])).toEqual([
    ['queued', at(0)],
    ['running', at(10)],
    ['queued', at(30)],
    ['starting', at(50)],
  ]);
  expect(report.queue.evictions).toBe(1);
});

test('a Job that names no queue has none', () => {
  expect(reportAfter({ job: aJob() }).queue).toBeNull();
});
