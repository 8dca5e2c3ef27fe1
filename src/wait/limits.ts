import { INVALID_IMAGE } from '../state/pod-waiting.ts';
import { evictedAttempts } from '../state/queue-report.ts';
import type { Reason } from '../state/reason.ts';
import { DETAILS, type JobReport } from '../state/report.ts';
import { formatDuration } from '../support/duration.ts';
import { EXIT } from '../support/exit-codes.ts';

/** In milliseconds; Infinity for no limit. */
export type WaitLimits = { timeoutMs: number; queueTimeoutMs: number; stuckTimeoutMs: number };

/** Time that a Job has spent against the limits that are its own. */
export type TimeSpent = { queuedMs: number; stuckMs: number };

/** Why kjob stops waiting for a Job that has not ended. */
export type GiveUp = {
  reason: Reason | 'QueueTimeout' | 'Timeout' | 'FailFast';
  message: string;
  exitCode: number;
  exitCodeSource?: 'container' | 'kjob';
};

export type UpcomingLimit = GiveUp & { inMs: number };

export const NO_TIME_SPENT: TimeSpent = { queuedMs: 0, stuckMs: 0 };

/** Adds time that the Job spent in the report's state. Stuck time adds up across evictions, until something runs. */
export function addTimeSpent({ queuedMs, stuckMs }: TimeSpent, report: JobReport, elapsedMs: number): TimeSpent {
  return {
    queuedMs: awaitsFirstAdmission(report) ? queuedMs + elapsedMs : queuedMs,
    stuckMs: report.state === 'running' ? 0 : stuckMs + (report.state === 'stuck' ? elapsedMs : 0),
  };
}

/** The limit that the Job will reach first if its state does not change. */
export function nextLimit(spent: TimeSpent, report: JobReport, limits: WaitLimits): UpcomingLimit | undefined {
  const upcoming: UpcomingLimit[] = [];
  const failedIndexExit = report[DETAILS]?.failedIndexExit;
  // Kueue admits such a Job again within a minute, which would start its stuck time anew.
  if (failedIndexExit && Number.isFinite(limits.stuckTimeoutMs)) {
    const { code, source } = failedIndexExit;
    return { reason: report.reason, message: 'cannot finish', exitCode: code, exitCodeSource: source, inMs: 0 };
  }
  // Each new pod runs for a while, which would start the stuck time anew.
  if (report.reason === 'EvictedRepeatedly' && Number.isFinite(limits.stuckTimeoutMs)) {
    return { reason: report.reason, message: 'cannot finish', exitCode: EXIT.cannotStart, inMs: 0 };
  }
  if (report.state === 'stuck') {
    const isPermanent = report.reason === INVALID_IMAGE;
    upcoming.push({
      reason: report.reason,
      message: isPermanent ? 'cannot start' : `cannot start (stuck for ${formatDuration(limits.stuckTimeoutMs)})`,
      exitCode: EXIT.cannotStart,
      inMs: isPermanent ? 0 : limits.stuckTimeoutMs - spent.stuckMs,
    });
  }
  if (awaitsFirstAdmission(report)) {
    upcoming.push({
      reason: 'QueueTimeout',
      message: `not admitted within the --queue-timeout of ${formatDuration(limits.queueTimeoutMs)}`,
      exitCode: EXIT.timedOut,
      inMs: limits.queueTimeoutMs - spent.queuedMs,
    });
  }
  return upcoming.filter(({ inMs }) => Number.isFinite(inMs)).sort((a, b) => a.inMs - b.inMs)[0];
}

function awaitsFirstAdmission({ state, reason, attempts, timeline, queue }: JobReport): boolean {
  if (evictedAttempts(queue) > 0 || timeline.some((span) => span.state === 'running')) return false;
  if (reason === 'SchedulingGated') return true;
  const isSuspended = state === 'queued' || state === 'suspended' || (state === 'stuck' && queue !== null);
  return isSuspended && attempts.length === 0;
}
