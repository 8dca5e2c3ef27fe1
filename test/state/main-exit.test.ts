import { expect, test } from 'vitest';
import { mainExitOf } from '../../src/state/main-exit.ts';
import { updatePodHistory } from '../../src/state/pod-history.ts';

const EXITED_AT = '2026-01-31T09:00:00Z';
const containers = [{ name: 'main' }, { name: 'proxy' }];
const job = (spec = {}, status = {}) => ({
  spec: { completions: 1, backoffLimit: 0, template: { spec: { containers } }, ...spec },
  status,
});
const state = (exitCode) => (exitCode === null ? { running: {} } : { terminated: { exitCode, finishedAt: EXITED_AT } });
/** An exit code of null is a container that still runs. */
const pod = (
  main,
  { proxy = null, phase = 'Running', restartPolicy = 'Never', metadata = {}, conditions = [] } = {},
) => ({
  metadata,
  spec: { restartPolicy, containers },
  status: {
    phase,
    conditions,
    containerStatuses: [
      { name: 'main', state: state(main) },
      { name: 'proxy', state: state(proxy) },
    ],
  },
});
const onExit3 = (action) => ({ rules: [{ action, onExitCodes: { operator: 'In', values: [3] } }] });
const TWO = { completions: 2, parallelism: 2 };
const STOPPED = { deletionTimestamp: EXITED_AT };
const DISRUPTED = [{ type: 'DisruptionTarget', status: 'True', lastTransitionTime: EXITED_AT }];
const NEVER = [undefined, undefined];

test.each([
  ['the program runs', job(), [pod(null)], NEVER],
  ['it succeeded', job(), [pod(0)], [0, 0]],
  ['it failed, with no retry', job(), [pod(3)], [3, 3]],
  ['nothing holds the pod, so the verdict is coming', job(), [pod(3, { proxy: 0 })], NEVER],
  ['a retry is left, which only a proxy that quits allows', job({ backoffLimit: 1 }), [pod(3)], ['soon', 3]],
  ['the last retry failed', job({ backoffLimit: 1 }, { failed: 1 }), [pod(3)], [3, 3]],
  ['a policy fails the Job', job({ backoffLimit: 6, podFailurePolicy: onExit3('FailJob') }), [pod(3)], [3, 3]],
  ['a policy ignores the code', job({ podFailurePolicy: onExit3('Ignore') }), [pod(3)], ['soon', 3]],
  ['the kubelet restarts it', job(), [pod(3, { restartPolicy: 'OnFailure' })], NEVER],
  ['but not after a success', job(), [pod(0, { restartPolicy: 'OnFailure' })], [0, 0]],
  ['it exits 0 on being deleted', job(), [pod(0, { metadata: STOPPED })], NEVER],
  ['or on being preempted', job(), [pod(143, { conditions: DISRUPTED })], NEVER],
  ['Kueue has evicted the Job', job({ suspend: true }), [pod(0)], NEVER],
  ['one of two still runs', job(TWO), [pod(0), pod(null)], NEVER],
  ['one of two is yet to be created', job(TWO), [pod(0)], NEVER],
  ['both succeeded', job(TWO), [pod(0), pod(0)], [0, 0]],
  ["the other one's pod has ended", job(TWO), [pod(0), pod(0, { proxy: 0, phase: 'Succeeded' })], [0, 0]],
  ['one failure fails the Job while another runs', job(TWO), [pod(null), pod(3)], [3, 3]],
  ['but not where indexes fail alone', job({ ...TWO, backoffLimitPerIndex: 0 }), [pod(null), pod(3)], NEVER],
  ['an index failed earlier', job({ ...TWO, backoffLimitPerIndex: 0 }, { failedIndexes: '1' }), [pod(0)], [1, 1]],
  ['the held pod keeps the next completion from starting', job({ completions: 2 }), [pod(0)], ['soon', 126]],
  ['a work queue has drained', job({ completions: undefined, parallelism: 2 }), [pod(0), pod(0)], [0, 0]],
])('%s', (_, aJob, pods, [atOnce, aMinuteLater]) => {
  const after = (ms) => {
    const histories = pods.map((each) => updatePodHistory(undefined, each));
    const snapshot = { job: aJob, pods: histories, events: [], claimEvents: [] };
    const found = mainExitOf(snapshot, Date.parse(EXITED_AT) + ms);
    return found?.status?.exit.code ?? found;
  };
  expect([after(0), after(60_000)]).toEqual([atOnce, aMinuteLater]);
});
