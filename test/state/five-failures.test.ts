import { expect, test } from 'vitest';
import { trim } from '../../src/objects/trim.ts';
import { nextLimit } from '../../src/wait/limits.ts';
import { aJob, aPod, aWorkload, exited, is, isNot, queuedJob, reportAfter, running } from './builders.ts';

const A_DAY = 86_400;

test('"no pod yet" is a normal state for any length of time', () => {
  const report = reportAfter({ job: aJob(), seconds: A_DAY });
  expect(report).toMatchObject({ state: 'starting', exitCode: null });
  expect(nextLimit({ queuedMs: 0, stuckMs: 0 }, report, { queueTimeoutMs: 1, stuckTimeoutMs: 1 })).toBeUndefined();
});

test('a Job with no pod under Kueue is queued, under exactly its name', () => {
  const report = reportAfter({ job: queuedJob(), workload: aWorkload(), seconds: A_DAY });
  expect(report).toMatchObject({ name: 'train', state: 'queued', exitCode: null });
});

test('a pod that preemption stops is no verdict, and lends its code to none', () => {
  const stopped = [aPod('Running', { main: running }), aPod('Failed', { main: exited(143, 31) }, { deleted: 30 })];
  const workload = aWorkload([is('Evicted', { reason: 'Preempted' }), isNot('QuotaReserved')]);
  expect(reportAfter({ job: queuedJob(), pods: [stopped], workload })).toMatchObject({
    state: 'queued',
    exitCode: null,
  });
  const second = aPod('Failed', { main: exited(5, 45) }, { name: 'second', created: 40 });
  expect(reportAfter({ job: aJob({ conditions: [is('Failed')] }), pods: [stopped, second] }).exitCode).toBe(5);
});

test.each([
  ['all its pods are uncounted', { active: 0, uncountedTerminatedPods: { succeeded: ['uid'] } }],
  ['a pod has failed', { failed: 1 }],
  ['it has met its criteria', { succeeded: 1, conditions: [is('SuccessCriteriaMet')] }],
  ['it is a failure target', { conditions: [is('FailureTarget')] }],
  ['its conditions are false', { conditions: [isNot('Failed'), isNot('Complete')] }],
])('counters and early conditions are no verdict: %s', (_, status) => {
  for (const pods of ['readable', 'forbidden']) {
    expect(reportAfter({ job: aJob({ status }), access: { pods } })).toMatchObject({
      exitCode: null,
      finishedAt: null,
    });
  }
});

test.each([{}, { reason: null }, { reason: 7 }, { reason: 'SomethingNew' }])(
  'a container waiting with %j harms nothing',
  (waiting) => {
    expect(reportAfter({ pods: [trim('pods', aPod('Pending', { main: { waiting } }))] }).state).toBe('starting');
  },
);
