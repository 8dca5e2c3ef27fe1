import { condition, timeOf, trueCondition } from '../objects/kubernetes.ts';
import { DEACTIVATED, hasQuota, isAdmitted, isFinished, type Workload } from '../objects/kueue.ts';
import { awaitingQuota } from './awaiting-quota.ts';
import type { JobHistory } from './job-history.ts';
import { abandoned, deactivated } from './kueue-failure.ts';
import { evictionPhrase } from './kueue-messages.ts';
import { runningWhileSuspended } from './multikueue.ts';
import { evictedAsNeverReady } from './never-ready.ts';
import { PENDING, withoutWorkload } from './no-workload.ts';
import { clusterReason } from './reason.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** Kueue unsuspends a Job a moment after admitting it. */
const SLOW_UNSUSPEND_MS = 15_000;

/** The status of a Job with `spec.suspend`. Its Workload, if readable, says why it is suspended. */
export function suspendedStatus(snapshot: Snapshot, history: JobHistory, now: number): JobStatus {
  const { workload } = snapshot;
  const elsewhere = runningWhileSuspended(snapshot);
  if (!workload || isFinished(workload))
    return abandoned(snapshot) ?? elsewhere ?? withoutWorkload(snapshot, history, now);
  if (workload.spec?.active === false) return deactivated(snapshot, workload, history);
  if (isAdmitted(workload)) return elsewhere ?? awaitingUnsuspend(workload, now);
  return elsewhere ?? evictedAsNeverReady(snapshot) ?? awaitingAdmission(workload, history);
}

function awaitingUnsuspend(workload: Workload, now: number): JobStatus {
  const dueAt = (timeOf(condition(workload, 'Admitted')?.lastTransitionTime) ?? now) + SLOW_UNSUSPEND_MS;
  if (now < dueAt) return { ...PENDING, recheckAt: dueAt };
  return { ...PENDING, message: 'it is admitted, but Kueue has not unsuspended it yet' };
}

function awaitingAdmission(workload: Workload, history: JobHistory): JobStatus {
  // Evicted stays true after the Workload is requeued, until quota is reserved again.
  const eviction = trueCondition(workload, 'Evicted');
  if (!eviction && hasQuota(workload)) return awaitingChecks(workload);
  const quota = condition(workload, 'QuotaReserved');
  const hasNewMessage = quota?.status === 'False' && quota.message !== eviction?.message;
  const waiting = awaitingQuota(hasNewMessage ? quota : {}, workload, history.possibleFlavors);
  if (!eviction || waiting.state === 'stuck' || DEACTIVATED.test(eviction.reason ?? '')) return waiting;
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

function awaitingChecks(workload: Workload): JobStatus {
  const unready = (workload.status?.admissionChecks ?? [])
    .filter(({ state }) => state !== 'Ready')
    .map(({ name, message }) => `${name}${message ? ` (${message})` : ''}`);
  const message = `quota is reserved; waiting for ${unready.length > 0 ? `admission check ${unready.join(', ')}` : 'admission'}`;
  return { state: 'queued', reason: 'AdmissionChecks', message };
}
