import { verdictOf } from '../objects/job.ts';
import { EXIT } from '../support/exit-codes.ts';
import { activeStanding } from './active.ts';
import { heldStanding } from './held.ts';
import { failedStanding } from './job-failure.ts';
import type { Memory } from './memory.ts';
import type { Snapshot, Standing } from './snapshot.ts';

/** The reason of a Job that is gone without anyone having seen how it ended. */
export const VANISHED = 'Vanished';

/** Where a Job stands, why, and what to do next. The order of the rules is the logic. */
export function standingOf(snapshot: Snapshot, memory: Memory, now: number): Standing {
  const { job, presence } = snapshot;
  const verdict = verdictOf(job);
  if (verdict?.type === 'Failed') return failedStanding(snapshot, verdict);
  if (verdict) return { state: 'succeeded', reason: 'Complete', message: '', exit: own(EXIT.success) };
  // Watches of different kinds are not ordered, so the Job alone decides whether it is held.
  const standing = job.spec?.suspend ? heldStanding(snapshot, memory, now) : activeStanding(snapshot, now);
  // Kueue may delete a Job that it gave up on.
  if (standing.state === 'failed') return standing;
  if (presence === 'vanished') {
    const message = 'the Job is gone, and nobody saw how it ended';
    const nextStep = 'It may have run, so check its effects before you submit it again.';
    return { state: 'deleted', reason: VANISHED, message, nextStep, exit: own(EXIT.unknown) };
  }
  if (presence === 'deleted' || job.metadata?.deletionTimestamp) {
    const message = 'someone deleted the Job before it ended';
    return { state: 'deleted', reason: 'Deleted', message, exit: own(EXIT.terminated) };
  }
  return standing;
}

const own = (code: number): Standing['exit'] => ({ code, source: 'kjob' });
