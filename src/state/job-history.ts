import { externalControllerOf } from '../objects/job.ts';
import { trueCondition } from '../objects/kubernetes.ts';
import { DEACTIVATED, queueNameOf, type Workload } from '../objects/kueue.ts';
import { CODE_CONTAINER } from '../objects/marks.ts';
import { containersOf, type PodContainer } from '../objects/pod.ts';
import { transitionsIn, type Transition } from './attempts.ts';
import { possibleFlavorsIn } from './awaiting-quota.ts';
import { restartsOf } from './children.ts';
import { workerClusterOf } from './multikueue.ts';
import type { PodHistory } from './pod-history.ts';
import { clusterReason, type Reason } from './reason.ts';
import type { Snapshot } from './snapshot.ts';

/** Facts from earlier snapshots that the latest may lack. It is empty when kjob first sees a Job, however old. */
export type JobHistory = {
  transitions: readonly Transition[];
  /** Why Kueue deactivated the Workload. Undefined if it is active, or if a user deactivated it. */
  deactivation: { reason: Reason; message: string } | undefined;
  hadWorkload: boolean;
  /** Flavors that Kueue has said could fit later. */
  possibleFlavors: readonly string[];
  /** False only if it is certain that none of the Job's own containers ever started. */
  mayHaveStarted: boolean;
};

export const EMPTY_HISTORY: JobHistory = {
  transitions: [],
  deactivation: undefined,
  hadWorkload: false,
  possibleFlavors: [],
  mayHaveStarted: false,
};

export function updateJobHistory(previous: JobHistory, snapshot: Snapshot): JobHistory {
  const isNew = (transition: Transition): boolean =>
    !previous.transitions.some(
      ({ at, starts, reason }) => at === transition.at && starts === transition.starts && reason === transition.reason,
    );
  return {
    transitions: [...previous.transitions, ...transitionsIn(snapshot).filter(isNew)],
    deactivation: snapshot.workload ? deactivationOf(snapshot.workload, previous) : previous.deactivation,
    hadWorkload: previous.hadWorkload || snapshot.workload !== undefined,
    possibleFlavors: [...new Set([...previous.possibleFlavors, ...possibleFlavorsIn(snapshot)])],
    mayHaveStarted: previous.mayHaveStarted || mayHaveStarted(snapshot) || mayRunElsewhere(snapshot),
  };
}

/** DeactivationTarget is set only briefly, and Evicted keeps its old reason if the Workload was already evicted. */
function deactivationOf(workload: Workload, previous: JobHistory): JobHistory['deactivation'] {
  const target = trueCondition(workload, 'DeactivationTarget');
  if (target) return { reason: clusterReason(target.reason ?? 'Deactivated'), message: target.message ?? '' };
  if (workload.spec?.active !== false) return undefined;
  const { reason = '', message = '' } = trueCondition(workload, 'Evicted') ?? {};
  const cause = DEACTIVATED.exec(reason)?.[1];
  if (cause)
    return { reason: clusterReason(cause), message: message.replace(/^The workload is deactivated due to /, '') };
  const rejected = workload.status?.admissionChecks?.find(({ state }) => state === 'Rejected');
  if (rejected) return { reason: 'AdmissionCheck', message: `admission check ${rejected.name} rejected it` };
  return previous.deactivation;
}

/** Under MultiKueue a Job can run on a worker cluster with no sign of it but in its Workload and its events. */
function mayRunElsewhere(snapshot: Snapshot): boolean {
  const { job, access } = snapshot;
  const isHidden = queueNameOf(job) !== undefined && access.workloads === 'forbidden' && access.events === 'forbidden';
  return isHidden || workerClusterOf(snapshot) !== undefined;
}

function mayHaveStarted(snapshot: Snapshot): boolean {
  const { job, pods, access } = snapshot;
  const { active = 0, ready = 0, succeeded = 0, failed = 0 } = job.status ?? {};
  if (ready + succeeded + failed > 0) return true;
  if (job.parent && (restartsOf(snapshot) > 0 || job.parent.progress?.state === 'running')) return true;
  const isHidden = access.pods === 'forbidden' || externalControllerOf(job) !== undefined;
  if (isHidden) return job.parent ? !job.spec?.suspend : active > 0;
  // Ignore containers that a webhook injected, such as a service mesh's proxy.
  const templateContainers = containersOf({ spec: job.spec?.template?.spec }).flatMap(({ name, role }) =>
    role === 'sidecar' || name === CODE_CONTAINER ? [] : name,
  );
  const hasRun = ({ name, role, status: { state, lastState } }: PodContainer): boolean =>
    // A parent's template is that of one group only.
    (job.parent ? role !== 'sidecar' && name !== CODE_CONTAINER : templateContainers.includes(name)) &&
    Boolean(state?.running ?? state?.terminated?.startedAt ?? lastState?.terminated?.startedAt);
  const hasVanished = ({ gone, pod }: PodHistory): boolean => gone && !pod.metadata?.deletionTimestamp;
  return pods.some((history) => hasVanished(history) || containersOf(history.pod).some(hasRun));
}
