import { nameOf } from '../objects/kubernetes.ts';
import { DEACTIVATED, flavorsOf, isAdmitted, queueNameOf } from '../objects/kueue.ts';
import { KUEUE_LABEL } from '../objects/marks.ts';
import { workerClusterOf } from './multikueue.ts';
import type { Attempt, QueueReport, State } from './report.ts';
import type { Snapshot } from './snapshot.ts';

export function queueReportOf(snapshot: Snapshot, state: State, attempts: readonly Attempt[]): QueueReport | null {
  const { job, workload, localQueue, position } = snapshot;
  const name = queueNameOf(job) ?? workload?.spec?.queueName;
  if (name === undefined) return null;
  const { spec, status } = workload ?? {};
  const evictionReasons = (status?.schedulingStats?.evictions ?? []).map(({ reason, count }) => ({
    reason: reason ?? 'Evicted',
    count: count ?? 1,
  }));
  return {
    name,
    clusterQueue: status?.admission?.clusterQueue ?? localQueue?.spec?.clusterQueue ?? null,
    position: state === 'queued' ? (position ?? null) : null,
    // The count restarts at 0 when Kueue replaces the Workload.
    evictions: Math.max(
      evictionReasons.reduce((sum, { count }) => sum + count, 0),
      attempts.filter(({ reason }) => reason === 'Preempted').length,
    ),
    evictionReasons,
    pastRunSeconds: status?.accumulatedPastExecutionTimeSeconds ?? status?.accumulatedPastExexcutionTimeSeconds ?? 0,
    workload: workload ? nameOf(workload) : null,
    admitted: workload !== undefined && isAdmitted(workload),
    admittedPods: podCountOf(status?.admission?.podSetAssignments),
    requestedPods: podCountOf(spec?.podSets),
    flavors: workload ? flavorsOf(workload) : [],
    priorityClass:
      spec?.priorityClassRef?.name ?? spec?.priorityClassName ?? job.metadata?.labels?.[KUEUE_LABEL.priority] ?? null,
    checks: (status?.admissionChecks ?? []).map((check) => ({
      name: check.name ?? '',
      state: check.state ?? 'Pending',
      message: check.message || null,
    })),
    cluster: status?.clusterName ?? workerClusterOf(snapshot) ?? null,
    admittedWorkloads: localQueue?.status?.admittedWorkloads ?? null,
    pendingWorkloads: localQueue?.status?.pendingWorkloads ?? null,
  };
}

/** A parent has a pod set for each of its groups. */
function podCountOf(podSets: readonly { count?: number }[] = []): number | null {
  const counts = podSets.flatMap(({ count }) => count ?? []);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : null;
}

/**
 * Counts the evictions that prove an admission. An admission check or a user can also evict a Workload that has only
 * reserved quota.
 */
export function evictedAttempts(queue: QueueReport | null): number {
  const reasons = (queue?.evictionReasons ?? []).filter(
    ({ reason }) => !reason.startsWith('AdmissionCheck') && !DEACTIVATED.test(reason),
  );
  return reasons.reduce((sum, { count }) => sum + count, 0);
}
