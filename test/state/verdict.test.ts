import { expect, test } from 'vitest';
import { aJob, aPod, at, exited, failedJob, is, reportAfter, running, waiting } from './builders.ts';

const failing = (code, seconds, more) => aPod('Failed', { main: exited(code, seconds) }, more);
const indexed = (status, more) =>
  failedJob({ spec: { completionMode: 'Indexed', completions: 4, parallelism: 4 }, status, ...more });
const IGNORING = [
  { action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget' }] },
  { action: 'Ignore', onExitCodes: { operator: 'In', values: [42] } },
];
const POLICY = 'Container main for pod ml/b failed with exit code 42 matching FailJob rule at index 0';

test.each([
  ['an exit', { pods: [failing(7)] }, 7, 'container main exited with code 7'],
  ['the last of several attempts', { pods: [failing(3, 10), failing(4, 40, { name: 'b', created: 30 })] }, 4, 'code 4'],
  [
    'an init container',
    { pods: [aPod('Failed', { main: waiting() }, { init: { prepare: exited(5) } })] },
    5,
    'init container prepare',
  ],
  [
    'not a native sidecar',
    { pods: [aPod('Failed', { main: exited(3, 21) }, { sidecars: { proxy: exited(137) } })] },
    3,
    'main',
  ],
  [
    'the main container before another',
    { pods: [aPod('Failed', { proxy: exited(1, 10), main: exited(9) })] },
    9,
    'main',
  ],
  [
    'memory, with its limit',
    { pods: [aPod('Failed', { main: exited(137, 20, { reason: 'OOMKilled' }) }, { memory: '8Gi' })] },
    137,
    'ran out of memory (limit 8Gi)',
  ],
  [
    'the run before the one that clean-up stopped',
    {
      pods: [
        [
          aPod('Running', { main: running }, { last: exited(7) }),
          aPod('Failed', { main: exited(137, 55) }, { deleted: 50 }),
        ],
      ],
    },
    7,
    'code 7',
  ],
  [
    'not a pod that clean-up stopped',
    { pods: [failing(2), failing(143, 51, { name: 'b', deleted: 50 })] },
    2,
    'code 2',
  ],
  [
    'the lowest failed index',
    {
      job: indexed({ failedIndexes: '1,3' }),
      pods: [failing(13, 10, { index: 3 }), failing(11, 20, { name: 'b', index: 1 })],
    },
    11,
    '2 indexes failed; index 1',
  ],
  [
    'not an index that succeeded later',
    {
      job: indexed({ completedIndexes: '0' }),
      pods: [failing(10, 10, { index: 0 }), failing(12, 20, { name: 'b', index: 2 })],
    },
    12,
    'index 2',
  ],
  [
    'not an index that was being tried again',
    {
      job: indexed({}),
      pods: [
        failing(10, 10, { index: 0 }),
        failing(12, 40, { name: 'b', index: 2 }),
        failing(143, 51, { name: 'c', index: 0, created: 30, deleted: 50 }),
      ],
    },
    12,
    'index 2',
  ],
  [
    'not a drained pod or an exit that the policy ignores',
    {
      job: failedJob({ spec: { parallelism: 3, podFailurePolicy: { rules: IGNORING } } }),
      pods: [
        failing(143, 11, { status: { conditions: [is('DisruptionTarget', {}, 10)] } }),
        failing(42, 15, { name: 'b' }),
        failing(7, 40, { name: 'c' }),
      ],
    },
    7,
    'code 7',
  ],
  [
    'the first rank to fail',
    {
      job: indexed({}, { annotations: { 'kubectl-kjob/nodes': '4' } }),
      pods: [failing(1, 21, { index: 0 }), failing(12, 20, { name: 'b', index: 1 })],
    },
    12,
    'rank 1',
  ],
  [
    "a failure policy's code, with no pod",
    { job: failedJob({}, { reason: 'PodFailurePolicy', message: POLICY }) },
    42,
    'exit code 42',
  ],
])("a failed Job gives a container's code: %s", (_, parts, exitCode, words) => {
  const report = reportAfter({ job: failedJob(), ...parts });
  expect(report).toMatchObject({
    state: 'failed',
    exitCode,
    exitCodeSource: 'container',
    message: expect.stringContaining(words),
  });
});

test.each([
  ['no pod left', {}, 1, 'no pod is left'],
  [
    "a failure policy's code that a stop would give",
    { job: failedJob({}, { message: POLICY.replace('42', '137') }) },
    1,
    'exit code 137',
  ],
  [
    'a last attempt whose pod is gone',
    { job: failedJob({ status: { failed: 2 } }), pods: [failing(5)] },
    1,
    'no pod is left',
  ],
  [
    'a last attempt that someone deleted',
    { pods: [failing(5), failing(143, 51, { name: 'b', created: 30, deleted: 50 })] },
    1,
    'the pod was deleted',
  ],
  ['pods unreadable', { access: { pods: 'forbidden' } }, 1, 'cannot be read'],
  [
    'a rejected pod',
    { pods: [aPod('Failed', {}, { status: { reason: 'OutOfcpu', message: 'Pod was rejected' } })] },
    1,
    'OutOfcpu',
  ],
  [
    'an evicted pod',
    { pods: [failing(137, 20, { status: { reason: 'Evicted', message: 'low on memory' } })] },
    1,
    'evicted the pod: low on memory',
  ],
  [
    'a drained node',
    { pods: [failing(143, 21, { status: { conditions: [is('DisruptionTarget', { message: 'Eviction API' }, 20)] } })] },
    1,
    'Eviction API',
  ],
  ['a pod deleted by hand', { pods: [failing(143, 21, { deleted: 20 })] }, 1, 'the pod was deleted'],
  [
    'a lost container',
    { pods: [aPod('Failed', { main: exited(137, 20, { reason: 'ContainerStatusUnknown' }) })] },
    1,
    'lost track',
  ],
  ['a code that a shell would read as 0', { pods: [failing(256)] }, 1, 'code 256'],
  [
    'a failed index whose pod is gone',
    { job: indexed({ failedIndexes: '0,2' }), pods: [failing(12, 20, { index: 2 })] },
    1,
    'no pod is left',
  ],
  [
    'the deadline',
    { job: failedJob({ spec: { activeDeadlineSeconds: 90 } }, { reason: 'DeadlineExceeded' }), pods: [failing(7)] },
    124,
    'deadline of 1m30s',
  ],
  ["the pod's deadline", { pods: [failing(137, 20, { status: { reason: 'DeadlineExceeded' } })] }, 124, 'deadline'],
])("a failed Job gives kjob's code: %s", (_, parts, exitCode, words) => {
  const report = reportAfter({ job: failedJob(), ...parts });
  expect(report).toMatchObject({
    state: 'failed',
    exitCode,
    exitCodeSource: 'kjob',
    message: expect.stringContaining(words),
  });
});

const complete = aJob({ conditions: [is('SuccessCriteriaMet'), is('Complete')] });

test.each([
  ['complete', { job: complete }, 'succeeded', 0],
  ['complete after a failed attempt', { job: complete, pods: [failing(7)] }, 'succeeded', 0],
  ['deleted with its verdict', { job: complete, presence: 'deleted' }, 'succeeded', 0],
  ['deleted before it', { presence: 'deleted' }, 'deleted', 143],
  ['being deleted', { job: aJob({ deleted: 30 }) }, 'deleted', 143],
  ['vanished unseen', { job: aJob({ conditions: [is('SuccessCriteriaMet')] }), presence: 'vanished' }, 'deleted', 123],
])('a Job that is %s', (_, parts, state, exitCode) => {
  expect(reportAfter(parts)).toMatchObject({ state, exitCode });
});

test('indexes are grouped by outcome and cause', () => {
  const spec = { completionMode: 'Indexed', completions: 7, parallelism: 7 };
  const pods = [1, 2, 5].map((index) => failing(index === 5 ? 9 : 3, 20, { name: `p${index}`, index }));
  const report = reportAfter({
    job: failedJob({ spec, status: { completedIndexes: '0,3-4,6', failedIndexes: '1-2,5' } }),
    pods,
  });
  expect(report).toMatchObject({ failedIndexes: [1, 2, 5], finishedAt: at(50) });
  expect(report.indexes).toEqual([
    { outcome: 'failed', cause: 'container main exited with code 3', count: 2, ranges: [[1, 2]] },
    { outcome: 'failed', cause: 'container main exited with code 9', count: 1, ranges: [[5, 5]] },
    {
      outcome: 'succeeded',
      cause: null,
      count: 4,
      ranges: [
        [0, 0],
        [3, 4],
        [6, 6],
      ],
    },
  ]);
});

test('where the image has no shell, the next step names --log-to', () => {
  const annotations = { 'kubectl-kjob/log-to': '{"version":1,"claim":"data","dir":"","container":"main"}' };
  const message = 'exec: "/bin/sh": stat /bin/sh: no such file or directory';
  const pods = [aPod('Failed', { main: exited(128, 20, { reason: 'StartError', message }) })];
  expect(reportAfter({ job: failedJob({ annotations }), pods }).nextStep).toMatch(
    /^--log-to needs \/bin\/sh in the image/,
  );
  expect(reportAfter({ job: failedJob(), pods }).nextStep).toMatch(/^Check the command/);
});
