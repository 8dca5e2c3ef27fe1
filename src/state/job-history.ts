import { externalControllerOf } from '../objects/job.ts';
import { trueCondition } from '../objects/kubernetes.ts';
import type { Workload } from '../objects/kueue.ts';
import { containersOf, type PodContainer } from '../objects/pod.ts';
import { transitionsIn, type Transition } from './attempts.ts';
import type { PodHistory } from './pod-history.ts';
import { clusterReason, type Reason } from './reason.ts';
import type { Snapshot } from './snapshot.ts';

/** What earlier snapshots of a Job said that the latest may not. A late attach starts with none, and may know less. */
export type JobHistory = {
  transitions: readonly Transition[];
  /** Why Kueue itself deactivated the Workload. Undefined where it is active, or a person did. */
  deactivation: { reason: Reason; message: string } | undefined;
  hadWorkload: boolean;
  /** False only where it is certain that none of its work ever started. */
  mayHaveStarted: boolean;
};

export const EMPTY_HISTORY: JobHistory = {
  transitions: [],
  deactivation: undefined,
  hadWorkload: false,
  mayHaveStarted: false,
};

export function updateJobHistory(before: JobHistory, snapshot: Snapshot): JobHistory {
  const isNew = (transition: Transition): boolean =>
    !before.transitions.some(
      ({ at, starts, reason }) => at === transition.at && starts === transition.starts && reason === transition.reason,
    );
  return {
    transitions: [...before.transitions, ...transitionsIn(snapshot).filter(isNew)],
    deactivation: snapshot.workload ? deactivationOf(snapshot.workload, before) : before.deactivation,
    hadWorkload: before.hadWorkload || snapshot.workload !== undefined,
    mayHaveStarted: before.mayHaveStarted || showsWork(snapshot),
  };
}

/** DeactivationTarget lasts a moment, and Evicted keeps its old reason where the Workload was evicted already. */
function deactivationOf(workload: Workload, before: JobHistory): JobHistory['deactivation'] {
  const target = trueCondition(workload, 'DeactivationTarget');
  if (target) return { reason: clusterReason(target.reason ?? 'Deactivated'), message: target.message ?? '' };
  if (workload.spec?.active !== false) return undefined;
  const { reason = '', message = '' } = trueCondition(workload, 'Evicted') ?? {};
  const [, cause] = reason.split('DeactivatedDueTo');
  if (cause)
    return { reason: clusterReason(cause), message: message.replace(/^The workload is deactivated due to /, '') };
  const rejected = workload.status?.admissionChecks?.find(({ state }) => state === 'Rejected');
  if (rejected) return { reason: 'AdmissionCheck', message: `admission check ${rejected.name} rejected it` };
  return before.deactivation;
}

function showsWork({ job, pods, access }: Snapshot): boolean {
  const { active = 0, ready = 0, succeeded = 0, failed = 0 } = job.status ?? {};
  if (ready + succeeded + failed > 0) return true;
  if (access.pods === 'forbidden' || externalControllerOf(job) !== undefined) return active > 0;
  // What a webhook added to the pod, such as a service mesh's proxy, is not the Job's work.
  const own = containersOf({ spec: job.spec?.template?.spec }).flatMap(({ name, role }) =>
    role === 'sidecar' ? [] : name,
  );
  const hasRun = ({ name, status: { state, lastState } }: PodContainer): boolean =>
    own.includes(name) && Boolean(state?.running ?? state?.terminated?.startedAt ?? lastState?.terminated?.startedAt);
  const hasVanished = ({ gone, pod }: PodHistory): boolean => gone && !pod.metadata?.deletionTimestamp;
  return pods.some((history) => hasVanished(history) || containersOf(history.pod).some(hasRun));
}
