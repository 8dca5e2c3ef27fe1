import { containersOf } from '../objects/pod.ts';
import type { PodHistory } from './pod-history.ts';
import { timeOf, type Job } from '../objects/kubernetes.ts';
import { parseIndexRanges } from '../support/index-ranges.ts';
import { counted } from '../support/text.ts';
import { evictedAttempts } from './queue-report.ts';
import { DETAILS, type JobReport } from './report.ts';

/** A warning about pods that the Job is known to have had, but that were deleted before their logs were read. */
export function missingLogsText(report: JobReport, podsRead: ReadonlySet<string>): string | undefined {
  const { pods, counts, finishedAt } = report;
  const known = new Set([...pods.map(({ name }) => name), ...podsRead]).size;
  const missingPods = counts.succeeded + counts.failed - known;
  const missingAttempts = unseenAttemptsOf(report) - (known - pods.length);
  const ofAttempts = `the logs of ${counted(missingAttempts, 'earlier attempt')} are missing: the pods were deleted`;
  if (report.restarts === undefined) {
    if (missingPods > 0) return `the logs of ${counted(missingPods, 'deleted pod')} are missing`;
    return missingAttempts > 0 ? ofAttempts : undefined;
  }
  // A parent's counts are those of its last attempt, and lack the Jobs that it has deleted.
  const unseen = Math.max(missingPods, finishedAt ? counts.parallelism - known : 0);
  const ofPods = `the logs of ${counted(unseen, 'pod')} may be missing: a ${report.kind} deletes what still runs at its end`;
  return [...(missingAttempts > 0 ? [ofAttempts] : []), ...(unseen > 0 ? [ofPods] : [])].join('; ') || undefined;
}

function unseenAttemptsOf(report: JobReport): number {
  const { pods, finishedAt, queue } = report;
  const ended = report.attempts.filter(
    ({ reason, endedAt }) => reason !== 'Restarted' && endedAt !== null && endedAt !== finishedAt,
  );
  // The Job's counters leave out pods that a suspension stopped.
  const firstPodAt = timeOf(pods[0]?.createdAt) ?? Infinity;
  const earlier = ended.filter(({ endedAt }) => (timeOf(endedAt) ?? Infinity) < firstPodAt);
  // Kueue's eviction count outlives the events that record each attempt.
  const unrecorded = finishedAt && queue?.admitted === false ? 0 : Math.max(0, evictedAttempts(queue) - ended.length);
  return earlier.length + unrecorded + (report[DETAILS]?.unseenRestarts ?? 0);
}

/** The same for `--failed`. `podsRead` has the failed pods only. */
export function missingFailedLogsText(
  { counts }: JobReport,
  podsRead: ReadonlySet<string>,
  failedPods: number,
): string | undefined {
  const missingPods = counts.failed - Math.max(podsRead.size, failedPods);
  return missingPods > 0
    ? `the logs of ${counted(missingPods, 'failed pod')} are missing: the pods were deleted`
    : undefined;
}

/** The same for `--index`. `podsRead` has the pods of that index only. */
export function missingIndexLogText(
  job: Job,
  report: JobReport,
  index: number,
  podsRead: ReadonlySet<string>,
): string | undefined {
  const isIn = (ranges: string | undefined): boolean =>
    parseIndexRanges(ranges).some(([first, last]) => first <= index && index <= last);
  const pods = report.pods.filter((pod) => pod.index === index);
  if ([...podsRead].some((name) => !pods.some((pod) => pod.name === name))) return undefined;
  const hasSucceeded = isIn(job.status?.completedIndexes);
  if (
    hasSucceeded ? pods.every(({ phase }) => phase === 'Failed') : pods.length === 0 && isIn(job.status?.failedIndexes)
  )
    return `the log of index ${index} is missing: its pod was deleted`;
  // The Job does not record which indexes its other deleted pods had.
  const unexplained = report.counts.failed > report.pods.filter(({ phase }) => phase === 'Failed').length;
  return pods.length === 0 && (unexplained || report.queue?.evictions)
    ? `the log of index ${index} may be missing: it has no pod, and some pods were deleted`
    : undefined;
}

/** The two times come from different nodes, in whole seconds. */
const CLOCK_SKEW_MS = 3000;

/** A warning where the pods that relay a program's log, oldest first, ended before the program did. */
export function earlyRelayText(pods: readonly PodHistory[], programEndedAt: string | undefined): string | undefined {
  const [container] = containersOf(pods.at(-1)?.pod ?? {}).filter(({ role }) => role !== 'init' && role !== 'sidecar');
  const endedAt = timeOf(container?.status.state?.terminated?.finishedAt) ?? Infinity;
  return endedAt + CLOCK_SKEW_MS < (timeOf(programEndedAt) ?? 0)
    ? 'the submitter ended before the program did, so the rest of its log is in no pod'
    : undefined;
}
