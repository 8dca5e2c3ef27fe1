import { timeOf } from '../objects/kubernetes.ts';
import { counted } from '../support/text.ts';
import { evictedAttempts } from './queue-report.ts';
import type { JobReport } from './report.ts';

/** Tells of pods that the Job is known to have had, and that were gone before anyone read them. */
export function missingLogsText(
  { pods, counts, attempts, finishedAt, queue }: JobReport,
  podsRead: ReadonlySet<string>,
): string | undefined {
  const known = new Set([...pods.map(({ name }) => name), ...podsRead]).size;
  const unseen = counts.succeeded + counts.failed - known;
  if (unseen > 0) return `the logs of ${counted(unseen, 'deleted pod')} are missing`;
  // The Job counts no pod that a suspension stopped.
  const firstPodAt = timeOf(pods[0]?.createdAt) ?? Infinity;
  const earlier = attempts.filter(
    ({ endedAt }) => endedAt !== finishedAt && (timeOf(endedAt) ?? Infinity) < firstPodAt,
  );
  // Kueue's count outlives the events that tell of each attempt.
  const untold = Math.max(
    0,
    evictedAttempts(queue) - attempts.filter(({ endedAt }) => endedAt !== null && endedAt !== finishedAt).length,
  );
  const unsaved = earlier.length + (finishedAt && queue?.admitted === false ? 0 : untold) - (known - pods.length);
  return unsaved > 0
    ? `the logs of ${counted(unsaved, 'earlier attempt')} are missing: the pods were deleted`
    : undefined;
}
