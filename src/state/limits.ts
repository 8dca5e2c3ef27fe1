import { formatDuration } from '../support/duration.ts';
import { EXIT } from '../support/exit-codes.ts';
import { INVALID_IMAGE } from './pod-waiting.ts';
import { evictedAttempts } from './queue-report.ts';
import type { Reason } from './reason.ts';
import type { JobReport } from './report.ts';

/** In milliseconds; Infinity for no limit. */
export type WaitLimits = { queueTimeoutMs: number; stuckTimeoutMs: number };

/** Time that a Job has spent against each limit. */
export type Clocks = { queuedMs: number; stuckMs: number };

export type GiveUp = { reason: Reason | 'QueueTimeout' | 'Timeout' | 'FailFast'; what: string; exitCode: number };

export const NO_TIME: Clocks = { queuedMs: 0, stuckMs: 0 };

/** Adds a stretch that the Job spent as `report` has it. Stuck time adds up across evictions, until something runs. */
export function advance({ queuedMs, stuckMs }: Clocks, report: JobReport, elapsedMs: number): Clocks {
  return {
    queuedMs: awaitsFirstAdmission(report) ? queuedMs + elapsedMs : queuedMs,
    stuckMs: report.state === 'running' ? 0 : stuckMs + (report.state === 'stuck' ? elapsedMs : 0),
  };
}

/** The limit that the Job will pass first if it stays as it is, and in how long. */
export function nextLimit(
  clocks: Clocks,
  report: JobReport,
  limits: WaitLimits,
): (GiveUp & { inMs: number }) | undefined {
  const ahead: (GiveUp & { inMs: number })[] = [];
  if (report.state === 'stuck') {
    const isHopeless = report.reason === INVALID_IMAGE;
    const what = isHopeless ? 'cannot start' : `cannot start (stuck for ${formatDuration(limits.stuckTimeoutMs)})`;
    ahead.push({
      reason: report.reason,
      what,
      exitCode: EXIT.cannotStart,
      inMs: isHopeless ? 0 : limits.stuckTimeoutMs - clocks.stuckMs,
    });
  }
  if (awaitsFirstAdmission(report)) {
    const what = `not admitted within the --queue-timeout of ${formatDuration(limits.queueTimeoutMs)}`;
    ahead.push({
      reason: 'QueueTimeout',
      what,
      exitCode: EXIT.timedOut,
      inMs: limits.queueTimeoutMs - clocks.queuedMs,
    });
  }
  return ahead.filter(({ inMs }) => Number.isFinite(inMs)).sort((a, b) => a.inMs - b.inMs)[0];
}

function awaitsFirstAdmission({ state, reason, attempts, timeline, queue }: JobReport): boolean {
  if (evictedAttempts(queue) > 0 || timeline.some((span) => span.state === 'running')) return false;
  if (reason === 'SchedulingGated') return true;
  const isHeld = state === 'queued' || state === 'suspended' || (state === 'stuck' && queue !== null);
  return isHeld && attempts.length === 0;
}
