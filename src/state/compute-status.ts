import { verdictOf } from '../objects/job.ts';
import { EXIT } from '../support/exit-codes.ts';
import { activeStatus } from './active.ts';
import { suspendedStatus } from './suspended.ts';
import { failedStatus } from './job-failure.ts';
import type { JobHistory } from './job-history.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** Where a Job stands, why, and what to do next. The order of the rules is the logic. */
export function computeStatus(snapshot: Snapshot, history: JobHistory, now: number): JobStatus {
  const { job, presence } = snapshot;
  const verdict = verdictOf(job);
  if (verdict?.type === 'Failed') return failedStatus(snapshot, verdict);
  if (verdict) return { state: 'succeeded', reason: 'Complete', message: '', exit: own(EXIT.success) };
  // Watches of different kinds are not ordered, so the Job alone decides whether it is held.
  const standing = job.spec?.suspend ? suspendedStatus(snapshot, history, now) : activeStatus(snapshot, now);
  // Kueue may delete a Job that it gave up on.
  if (standing.state === 'failed') return standing;
  if (presence === 'vanished') {
    const message = 'the Job is gone, and nobody saw how it ended';
    const nextStep = 'It may have run, so check its effects before you submit it again.';
    return { state: 'deleted', reason: 'Vanished', message, nextStep, exit: own(EXIT.unknown) };
  }
  if (presence === 'deleted' || job.metadata?.deletionTimestamp) {
    const message = 'someone deleted the Job before it ended';
    return { state: 'deleted', reason: 'Deleted', message, exit: own(EXIT.terminated) };
  }
  return standing;
}

const own = (code: number): JobStatus['exit'] => ({ code, source: 'kjob' });
