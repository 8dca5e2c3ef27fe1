import { assess } from '../../src/state/assess.ts';
import { updatePodHistory } from '../../src/state/pod-history.ts';

const START = Date.parse('2026-01-31T09:00:00Z');

/** The time that many seconds after the Job was created. */
export const at = (seconds) => new Date(START + seconds * 1000).toISOString().replace('.000', '');
export const is = (type, more = {}, seconds = 50) => ({
  type,
  status: 'True',
  lastTransitionTime: at(seconds),
  ...more,
});
export const isNot = (type, more = {}, seconds = 50) => ({ ...is(type, more, seconds), status: 'False' });

export const running = { running: { startedAt: at(5) } };
export const waiting = (reason, message) => ({ waiting: { reason, message } });
export const exited = (exitCode, seconds = 20, more = {}) => ({
  terminated: { exitCode, startedAt: at(5), finishedAt: at(seconds), ...more },
});

export function aJob({ labels, annotations, deleted, spec, status, conditions } = {}) {
  const template = { spec: { containers: [{ name: 'main' }] } };
  const metadata = { name: 'train', namespace: 'ml', uid: 'job', creationTimestamp: at(0), labels, annotations };
  return {
    metadata: { ...metadata, deletionTimestamp: deleted && at(deleted) },
    spec: { backoffLimit: 0, template, ...spec },
    status: { ...(!spec?.suspend && { startTime: at(1) }), conditions, ...status },
  };
}

export const failedJob = (parts = {}, verdict = {}) =>
  aJob({ conditions: [is('Failed', { reason: 'BackoffLimitExceeded', ...verdict })], ...parts });
export const queuedJob = (parts = {}) =>
  aJob({ labels: { 'kueue.x-k8s.io/queue-name': 'gpu' }, ...parts, spec: { suspend: true, ...parts.spec } });

/** `containers`, `init` and `sidecars` map names to states. `deleted` is the second at which that was asked for. */
export function aPod(
  phase,
  containers = {},
  { name = 'pod', created = 2, index, init = {}, sidecars = {}, last, deleted, memory, spec, status } = {},
) {
  const specs = (states, more) =>
    Object.keys(states).map((each) => ({
      name: each,
      image: 'lab/train:3',
      resources: { limits: { memory } },
      ...more,
    }));
  const statuses = (states) => Object.entries(states).map(([each, state]) => ({ name: each, state, lastState: last }));
  const annotations = index === undefined ? {} : { 'batch.kubernetes.io/job-completion-index': String(index) };
  const deletion = deleted && { deletionTimestamp: at(deleted + 30), deletionGracePeriodSeconds: 30 };
  return {
    metadata: { name, uid: name, creationTimestamp: at(created), annotations, ...deletion },
    spec: {
      containers: specs(containers),
      initContainers: [...specs(sidecars, { restartPolicy: 'Always' }), ...specs(init)],
      ...spec,
    },
    status: {
      phase,
      containerStatuses: statuses(containers),
      initContainerStatuses: statuses({ ...sidecars, ...init }),
      ...status,
    },
  };
}

export const aWorkload = (conditions = [], spec = {}, status = {}) => ({
  metadata: { name: 'job-train', uid: 'workload' },
  spec,
  status: { conditions, ...status },
});
export const anEvent = (uid, reason, message, seconds = 10) => ({
  involvedObject: { uid },
  reason,
  message,
  lastTimestamp: at(seconds),
});

/** A pod given as a list is its versions, oldest first. */
export function snapshotOf({ job = aJob(), pods = [], access, ...more }) {
  return {
    job,
    presence: 'present',
    pods: pods.map((versions) => [versions].flat().reduce((history, pod) => updatePodHistory(history, pod), undefined)),
    events: [],
    claimEvents: [],
    access: { pods: 'readable', workloads: 'readable', ...access },
    jobName: (uid) => ({ 'urgent-uid': 'urgent' })[uid],
    ...more,
  };
}

/** The report after these snapshots, the last of them a minute after the Job was created. */
export function reportAfter(...steps) {
  const timeOf = (step) => START + (step.seconds ?? 60) * 1000;
  return steps.reduce((before, step) => assess(snapshotOf(step), before, timeOf(step)), undefined).report;
}
