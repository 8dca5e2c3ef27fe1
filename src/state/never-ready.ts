import { effectiveParallelism } from '../objects/job.ts';
import { nameOf, namespaceOf, trueCondition } from '../objects/kubernetes.ts';
import { EXIT } from '../support/exit-codes.ts';
import { countIndexes, parseIndexRanges } from '../support/index-ranges.ts';
import { failedStatus } from './job-failure.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

export const NEVER_READY = 'FailedIndexNeverReady';

/**
 * Kueue's waitForPodsReady wants as many pods ready or succeeded as the Job runs at once. If failed indexes leave too
 * few for that, it evicts the others at every timeout. Returns the failure that the Job would end with, and that cause.
 */
export function neverReady(snapshot: Snapshot): JobStatus | undefined {
  const { job, workload } = snapshot;
  const failedCount = countIndexes(parseIndexRanges(job.status?.failedIndexes));
  const requiredCount = workload?.spec?.podSets?.[0]?.minCount ?? effectiveParallelism(job);
  if (failedCount === 0 || (job.spec?.completions ?? 0) - failedCount >= requiredCount) return undefined;
  const failure = failedStatus(snapshot, {
    reason: 'FailedIndexes',
    message: `index ${job.status?.failedIndexes} failed`,
  });
  return {
    ...failure,
    reason: NEVER_READY,
    message: `${failure.message}; Kueue's waitForPodsReady never counts a failed index as ready, so it keeps evicting the others`,
    nextStep: `Fix that index, or use a --parallelism that leaves room for failures. Remove this Job with: kubectl kjob delete ${nameOf(job)} -n ${namespaceOf(job)}`,
  };
}

/** For a Job that is evicted for that cause. It is not failed, since Kueue will admit it again. */
export function evictedAsNeverReady(snapshot: Snapshot): JobStatus | undefined {
  const isTimedOut = trueCondition(snapshot.workload, 'Evicted')?.reason === 'PodsReadyTimeout';
  const failure = isTimedOut ? neverReady(snapshot) : undefined;
  if (!failure) return undefined;
  const { reason, message, nextStep, exit = { code: EXIT.failed, source: 'kjob' } } = failure;
  return { state: 'stuck', reason, message, nextStep, details: { failedIndexExit: exit } };
}

/** For a Job that runs again after such an eviction. */
export function readmittedAsNeverReady(snapshot: Snapshot): JobStatus | undefined {
  const evictions = snapshot.workload?.status?.schedulingStats?.evictions ?? [];
  const failure = evictions.some(({ reason }) => reason === 'PodsReadyTimeout') ? neverReady(snapshot) : undefined;
  return failure && { state: 'running', reason: failure.reason, message: failure.message, nextStep: failure.nextStep };
}
