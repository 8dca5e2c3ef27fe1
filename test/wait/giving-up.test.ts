import { expect, test } from 'vitest';
import { assess } from '../../src/state/assess.ts';
import { hasNeverStarted } from '../../src/state/never-started.ts';
import { addTimeSpent, nextLimit, NO_TIME_SPENT } from '../../src/wait/limits.ts';
import { aJob, aPod, aWorkload, is, queuedJob, reportAfter, running, snapshotOf, waiting } from '../state/builders.ts';

const LIMITS = { queueTimeoutMs: 100, stuckTimeoutMs: 100 };
const stuck = reportAfter({ pods: [aPod('Pending', { main: waiting('ErrImagePull') })] });
const queued = reportAfter({ job: queuedJob(), workload: aWorkload() });
const requeued = reportAfter(
  { pods: [aPod('Running', { main: running })] },
  { job: queuedJob(), workload: aWorkload([is('Evicted')]) },
);
const runs = reportAfter({ pods: [aPod('Running', { main: running })] });
const after = (...stretches) =>
  stretches.reduce((spent, [report, ms]) => addTimeSpent(spent, report, ms), NO_TIME_SPENT);

test('stuck time adds up around a wait in the queue, and is forgotten once something runs', () => {
  expect(nextLimit(after([stuck, 60], [requeued, 999]), stuck, LIMITS)).toMatchObject({ exitCode: 126, inMs: 40 });
  expect(nextLimit(after([stuck, 60], [runs, 1]), stuck, LIMITS)).toMatchObject({ inMs: 100 });
});

test('the queue timeout runs to the first admission only', () => {
  expect(nextLimit(after([queued, 70]), queued, LIMITS)).toMatchObject({ exitCode: 124, inMs: 30 });
  expect(nextLimit(after([queued, 70]), requeued, LIMITS)).toBeUndefined();
});

test('an invalid image name ends the wait at once, even with no limit', () => {
  const invalid = reportAfter({ pods: [aPod('Pending', { main: waiting('InvalidImageName') })] });
  const none = { queueTimeoutMs: Infinity, stuckTimeoutMs: Infinity };
  expect(nextLimit(NO_TIME_SPENT, invalid, none)).toMatchObject({ exitCode: 126, inMs: 0 });
  expect(nextLimit(NO_TIME_SPENT, stuck, none)).toBeUndefined();
});

const pulling = aPod('Pending', { main: waiting('ErrImagePull') });
const evicted = {
  job: queuedJob(),
  workload: aWorkload([is('Evicted')], {}, { schedulingStats: { evictions: [{ count: 1 }] } }),
};
const goneAs = (step, pod) => ({ ...snapshotOf(step), pods: [{ ...snapshotOf({ pods: [pod] }).pods[0], gone: true }] });

test.each([
  ['it is still queued', [snapshotOf({ job: queuedJob() })], true],
  ['its pod is stuck', [snapshotOf({ pods: [pulling] })], true],
  [
    "only a webhook's container ran",
    [snapshotOf({ pods: [aPod('Pending', { main: waiting(), mesh: running })] })],
    true,
  ],
  [
    'its stuck pod was seen to be evicted',
    [snapshotOf({ pods: [pulling] }), goneAs(evicted, aPod('Pending', { main: waiting() }, { deleted: 50 }))],
    true,
  ],
  ['its stuck pod vanished', [snapshotOf({ pods: [pulling] }), goneAs(evicted, pulling)], false],
  ['it was admitted and evicted unseen', [snapshotOf({ job: queuedJob() }), snapshotOf(evicted)], false],
  ['it ran', [snapshotOf({ pods: [aPod('Running', { main: running })] }), snapshotOf({ job: aJob() })], false],
])('whether a Job has certainly never started where %s', (_, snapshots, expected) => {
  const { report, history } = snapshots.reduce((before, snapshot) => assess(snapshot, before, 0), undefined);
  expect(hasNeverStarted(report, history, true)).toBe(expected);
});

test("Kueue's count of evictions ends the queue timeout, even for a late attach", () => {
  expect(nextLimit(NO_TIME_SPENT, reportAfter(evicted), LIMITS)).toBeUndefined();
});

test('an eviction by an admission check shows no admission', () => {
  const byCheck = (reason, active, counted) => ({
    job: queuedJob(),
    workload: aWorkload(
      [is('Evicted', { reason })],
      { active },
      { schedulingStats: { evictions: [{ reason: counted, count: 1 }] } },
    ),
  });
  const { report, history } = assess(
    snapshotOf(byCheck('DeactivatedDueToAdmissionCheck', false, 'Deactivated')),
    undefined,
    0,
  );
  expect(hasNeverStarted(report, history, true)).toBe(true);
  expect(
    nextLimit(NO_TIME_SPENT, reportAfter(byCheck('AdmissionCheck', true, 'AdmissionCheck')), LIMITS),
  ).toMatchObject({
    exitCode: 124,
  });
});
