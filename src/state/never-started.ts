import type { JobHistory } from './job-history.ts';
import type { Attempt, JobReport } from './report.ts';

/** True only where that is certain: an attempt whose pods nobody saw may have done anything. */
export function hasNeverStarted(
  { attempts, pods, queue, state, reason }: JobReport,
  history: JobHistory,
  podsAreReadable: boolean,
): boolean {
  // An admission that Kueue could not act on left the Job suspended.
  const begun = reason === 'FailedToStart' ? attempts.slice(0, -1) : attempts;
  const ended = begun.filter(({ endedAt }) => endedAt !== null);
  const wasSeen = ({ startedAt, endedAt }: Attempt): boolean =>
    pods.some(({ createdAt }) => createdAt !== null && createdAt >= (startedAt ?? '') && createdAt <= (endedAt ?? ''));
  const areAllSeen = podsAreReadable ? ended.every(wasSeen) : begun.length === 0;
  // Kueue counts a check's rejection as an eviction, though it comes before any admission.
  const rejections = Number(state === 'failed' && reason === 'AdmissionCheck');
  return !history.mayHaveStarted && areAllSeen && (queue?.evictions ?? 0) - rejections <= ended.length;
}
