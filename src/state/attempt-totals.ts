import { parseTime } from '../support/time.ts';
import { evictedAttempts } from './queue-report.ts';
import type { Attempt, JobReport } from './report.ts';

/** Kueue's counts outlive the events that record each attempt, which expire after an hour. */
export function attemptCount({ attempts, queue, restarts = 0 }: JobReport): number {
  const evicted = Math.max(evictedAttempts(queue), queue?.pastRunSeconds ? 1 : 0);
  return Math.max(attempts.length, evicted + restarts + Number(queue ? queue.admitted : restarts > 0));
}

/** The time since the first known attempt began, plus the running time of earlier ones. Undefined if there was none. */
export function durationMs(report: JobReport, now: number): number | undefined {
  const { attempts, queue, startedAt, finishedAt } = report;
  const lengthOf = (attempt: Attempt): number => parseTime(attempt.endedAt) - parseTime(attempt.startedAt) || 0;
  const evictedMs = (queue?.admitted ? attempts.slice(0, -1) : attempts).reduce((sum, each) => sum + lengthOf(each), 0);
  const hasUnrecorded = attemptCount(report) > attempts.length;
  const unrecordedMs = hasUnrecorded ? Math.max(0, (queue?.pastRunSeconds ?? 0) * 1000 - evictedMs) : 0;
  if (startedAt === null) return unrecordedMs || undefined;
  return (finishedAt === null ? now : parseTime(finishedAt)) - parseTime(startedAt) + unrecordedMs;
}
