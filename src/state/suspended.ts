import { condition, nameOf, timeOf, trueCondition, type Condition } from '../objects/kubernetes.ts';
import { hasQuota, isAdmitted, isFinished, queueNameOf, type Workload } from '../objects/kueue.ts';
import { KUEUE_LABEL } from '../objects/marks.ts';
import { formatDuration } from '../support/duration.ts';
import { EXIT } from '../support/exit-codes.ts';
import { failed } from './job-failure.ts';
import { canNeverFit, evictionPhrase, withoutPodSet } from './kueue-messages.ts';
import type { JobHistory } from './job-history.ts';
import { clusterReason, type Reason } from './reason.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** Kueue creates a Workload within seconds, unless it is restarting. */
const WORKLOAD_GRACE_MS = 10_000;
const MAX_TIME_EXCEEDED = 'MaximumExecutionTimeExceeded';

/** The status of a Job with `spec.suspend`. Its Workload, if readable, says why it is suspended. */
export function suspendedStatus(snapshot: Snapshot, history: JobHistory, now: number): JobStatus {
  const { workload } = snapshot;
  if (!workload || isFinished(workload)) return withoutWorkload(snapshot, history, now);
  if (workload.spec?.active === false) return deactivated(snapshot, workload, history);
  if (isAdmitted(workload)) return { state: 'queued', reason: 'Pending', message: '' };
  // Evicted stays true after the Workload is requeued, until quota is reserved again.
  const eviction = trueCondition(workload, 'Evicted');
  if (!eviction && hasQuota(workload)) return awaitingChecks(workload);
  const quota = condition(workload, 'QuotaReserved');
  const hasNewMessage = quota?.status === 'False' && quota.message !== eviction?.message;
  const waiting = awaitingQuota(hasNewMessage ? quota : {}, workload);
  if (!eviction || waiting.state === 'stuck' || eviction.reason?.startsWith('Deactivated')) return waiting;
  const retryAt = timeOf(workload.status?.requeueState?.requeueAt);
  const waitingFor = retryAt
    ? `backing off until ${new Date(retryAt).toISOString().slice(11, 19)} UTC`
    : waiting.message;
  const summary = evictionPhrase(eviction, workload);
  return {
    ...waiting,
    reason: clusterReason(eviction.reason ?? 'Evicted'),
    message: [summary, waitingFor].filter(Boolean).join('; '),
    details: { eviction: { summary, waitingFor } },
  };
}

function awaitingQuota({ reason = 'Pending', message = '' }: Condition, workload: Workload): JobStatus {
  const text = withoutPodSet(message);
  const stuck = (stuckReason: Reason, nextStep: string): JobStatus => ({
    state: 'stuck',
    reason: stuckReason,
    message: text,
    nextStep,
  });
  if (/LocalQueue .*(doesn't exist|missing)/.test(text)) {
    return stuck('QueueNotFound', 'Pick one for --queue from: kubectl get localqueues');
  }
  if (/ClusterQueue .*(doesn't exist|not found|missing)|doesn't match ClusterQueue selector/.test(text)) {
    return stuck('QueueMisconfigured', "Use another --queue, or ask the cluster's administrator.");
  }
  if (/Queue .*is (inactive|stopped)/.test(text)) return { state: 'queued', reason: 'QueueStopped', message: text };
  // Under partial admission the message is about the full size, and a smaller one may yet fit.
  const canShrink = workload.spec?.podSets?.some(({ minCount }) => minCount !== undefined);
  if (!canShrink && (canNeverFit(message) || reason === 'ExceedsMaxQuota' || reason === 'NoMatchingFlavor')) {
    return stuck(
      'ExceedsMaxQuota',
      'No flavor of this queue can ever fit that request. Request less, or use another --queue.',
    );
  }
  return { state: 'queued', reason: clusterReason(reason), message: text };
}

function awaitingChecks(workload: Workload): JobStatus {
  const unready = (workload.status?.admissionChecks ?? [])
    .filter(({ state }) => state !== 'Ready')
    .map(({ name, message }) => `${name}${message ? ` (${message})` : ''}`);
  const message = `quota is reserved; waiting for ${unready.length > 0 ? `admission check ${unready.join(', ')}` : 'admission'}`;
  return { state: 'queued', reason: 'AdmissionChecks', message };
}

/**
 * A deactivated Job stays suspended and never gets a Failed condition. If Kueue deactivated it, report it as failed.
 */
function deactivated({ job }: Snapshot, workload: Workload, history: JobHistory): JobStatus {
  const cause = history.deactivation;
  if (!cause) {
    const nextStep = `Resume it with: kubectl kjob resume ${nameOf(job)}`;
    return { state: 'suspended', reason: 'Deactivated', message: 'its Workload was deactivated', nextStep };
  }
  if (cause.reason === MAX_TIME_EXCEEDED) return maxTimeExceeded(workload.spec?.maximumExecutionTimeSeconds);
  const details = (workload.status?.admissionChecks ?? []).filter(({ state }) => state === 'Rejected');
  const message = [cause.message, ...details.map((check) => check.message)].filter(Boolean).join(': ');
  const nextStep = `Fix the cause, then: kubectl kjob resume ${nameOf(job)}`;
  return failed({ reason: cause.reason, message: `Kueue gave up on it: ${message}`, nextStep }, EXIT.cannotStart);
}

function maxTimeExceeded(seconds: number | undefined): JobStatus {
  const message = `it used up its maximum execution time${seconds ? ` of ${formatDuration(seconds * 1000)}` : ''}`;
  return failed({ reason: MAX_TIME_EXCEEDED, message, nextStep: 'Raise --max-exec-time.' }, EXIT.timedOut);
}

function withoutWorkload({ job, access }: Snapshot, history: JobHistory, now: number): JobStatus {
  const queue = queueNameOf(job);
  if (queue === undefined) {
    const nextStep = `Start it with: kubectl kjob resume ${nameOf(job)}`;
    return { state: 'suspended', reason: 'Suspended', message: '', nextStep };
  }
  if (access.workloads === 'forbidden') {
    const message = `probably queued in ${queue}; Kueue's Workloads cannot be read`;
    return { state: 'suspended', reason: 'WorkloadUnreadable', message };
  }
  const pending: JobStatus = { state: 'queued', reason: 'Pending', message: '' };
  // Kueue also deletes a Workload in order to replace it.
  if (access.workloads === 'unknown' || history.hadWorkload) return pending;
  const dueAt = (timeOf(job.metadata?.creationTimestamp) ?? 0) + WORKLOAD_GRACE_MS;
  if (now < dueAt) return { ...pending, recheckAt: dueAt };
  const message = access.workloads === 'absent' ? 'Kueue is not installed' : 'Kueue has made no Workload for it';
  const priority = job.metadata?.labels?.[KUEUE_LABEL.priority];
  const nextStep = `Check that ${priority ? `the WorkloadPriorityClass "${priority}" exists, and that ` : ''}Kueue runs and manages this namespace.`;
  return { state: 'stuck', reason: 'NoWorkload', message: `it waits for queue ${queue}, but ${message}`, nextStep };
}
