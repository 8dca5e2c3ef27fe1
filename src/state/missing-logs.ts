import { timeOf } from '../objects/kubernetes.ts';
import { counted } from '../support/text.ts';
import { evictedAttempts } from './queue-report.ts';
import type { JobReport } from './report.ts';

/** A warning about pods that the Job is known to have had, but that were deleted before their logs were read. */
export function missingLogsText(
  { pods, counts, attempts, finishedAt, queue }: JobReport,
  podsRead: ReadonlySet<string>,
): string | undefined {
  const known = new Set([...pods.map(({ name }) => name), ...podsRead]).size;
  const missingPods = counts.succeeded + counts.failed - known;
  if (missingPods > 0) return `the logs of ${counted(missingPods, 'deleted pod')} are missing`;
  // The Job's counters leave out pods that a suspension stopped.
  const firstPodAt = timeOf(pods[0]?.createdAt) ?? Infinity;
  const earlier = attempts.filter(
    ({ endedAt }) => endedAt !== finishedAt && (timeOf(endedAt) ?? Infinity) < firstPodAt,
  );
  // Kueue's eviction count outlives the events that record each attempt.
  const unrecorded = Math.max(
    0,
    evictedAttempts(queue) - attempts.filter(({ endedAt }) => endedAt !== null && endedAt !== finishedAt).length,
  );
  const missingAttempts =
    earlier.length + (finishedAt && queue?.admitted === false ? 0 : unrecorded) - (known - pods.length);
  return missingAttempts > 0
    ? `the logs of ${counted(missingAttempts, 'earlier attempt')} are missing: the pods were deleted`
    : undefined;
}
