import { trueCondition, type Condition } from '../objects/kubernetes.ts';
import type { Workload } from '../objects/kueue.ts';
import { formatDuration } from '../support/duration.ts';
import { EXIT } from '../support/exit-codes.ts';
import { failed } from './job-failure.ts';
import type { JobHistory } from './job-history.ts';
import { resumeCommand } from './names.ts';
import { neverReady } from './never-ready.ts';
import { clusterReason } from './reason.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

const MAX_TIME_EXCEEDED = 'MaximumExecutionTimeExceeded';
/** After these the Job gets a verdict of its own, has been deleted, or goes on under another Workload. */
const ORDINARY_FINISHES = ['Succeeded', 'Failed', 'OwnerNotFound', 'WorkloadSliceReplaced'];

/** The `Finished` condition of a Workload whose Job Kueue will never start. */
export function abandonmentOf(workload: Workload | undefined): Condition | undefined {
  const finished = trueCondition(workload, 'Finished');
  const isReplacedSlice = finished?.reason === 'OutOfSync' && finished.message?.includes('workload slice');
  return isReplacedSlice || ORDINARY_FINISHES.includes(finished?.reason ?? '') ? undefined : finished;
}

/** Such a Job never gets a Failed condition. */
export function abandoned({ workload }: Snapshot): JobStatus | undefined {
  const finished = abandonmentOf(workload);
  if (!finished) return undefined;
  const { reason = 'FailedToStart', message = reason } = finished;
  const nextStep = message.includes('conflict for')
    ? 'Kueue sets that key itself. Remove it from the pod template, and submit the Job again.'
    : 'Fix the cause, and submit the Job again.';
  const cause = { reason: clusterReason(reason), message: `Kueue could not start it: ${message}`, nextStep };
  return failed(cause, EXIT.cannotStart);
}

/** A deactivated Job stays suspended and never gets a Failed condition. If Kueue deactivated it, it has failed. */
export function deactivated(snapshot: Snapshot, workload: Workload, history: JobHistory): JobStatus {
  const resume = resumeCommand(snapshot);
  const cause = history.deactivation;
  if (!cause) {
    const nextStep = `Resume it with: ${resume}`;
    return { state: 'suspended', reason: 'Deactivated', message: 'its Workload was deactivated', nextStep };
  }
  if (cause.reason === MAX_TIME_EXCEEDED) return maxTimeExceeded(workload.spec?.maximumExecutionTimeSeconds);
  const failedIndex = cause.reason === 'RequeuingLimitExceeded' ? neverReady(snapshot) : undefined;
  if (failedIndex) return failedIndex;
  const details = (workload.status?.admissionChecks ?? []).filter(({ state }) => state === 'Rejected');
  // Newer versions quote the checks' messages themselves.
  const unquoted = details.flatMap(({ message = '' }) => (cause.message.includes(message) ? [] : message));
  const message = [cause.message, ...unquoted].filter(Boolean).join(': ');
  const nextStep = `Fix the cause, then: ${resume}`;
  return failed({ reason: cause.reason, message: `Kueue gave up on it: ${message}`, nextStep }, EXIT.cannotStart);
}

function maxTimeExceeded(seconds: number | undefined): JobStatus {
  const message = `it used up its maximum execution time${seconds ? ` of ${formatDuration(seconds * 1000)}` : ''}`;
  return failed({ reason: MAX_TIME_EXCEEDED, message, nextStep: 'Raise --max-exec-time.' }, EXIT.timedOut);
}
