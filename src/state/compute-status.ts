import { verdictOf } from '../objects/job.ts';
import { kindOf } from '../objects/parent.ts';
import { EXIT } from '../support/exit-codes.ts';
import { activeStatus } from './active.ts';
import { withKueueCause } from './kueue-unsuspended.ts';
import { suspendedStatus } from './suspended.ts';
import { failedStatus } from './job-failure.ts';
import type { JobHistory } from './job-history.ts';
import { parentActiveStatus } from './parent-active.ts';
import { parentFailedStatus } from './parent-failure.ts';
import { withIgnoredSigterm } from './pod-kill.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** A Job's state, its cause and the next step. The checks are in order of precedence. */
export function computeStatus(snapshot: Snapshot, history: JobHistory, now: number): JobStatus {
  const { job, presence } = snapshot;
  const verdict = verdictOf(job);
  if (verdict?.type === 'Failed') return (job.parent ? parentFailedStatus : failedStatus)(snapshot, verdict);
  if (verdict) return { state: 'succeeded', reason: 'Complete', message: '', exit: kjobExit(EXIT.success) };
  // Watches of different resources are not ordered, so only the Job's own spec decides whether it is suspended.
  const status = job.spec?.suspend
    ? suspendedStatus(snapshot, history, now)
    : withKueueCause((job.parent ? parentActiveStatus : activeStatus)(snapshot, now), snapshot);
  // Kueue may delete a Job that it deactivated. Report the failure, not the deletion.
  if (status.state === 'failed') return withIgnoredSigterm(status, snapshot.pods.slice(-1));
  if (presence === 'vanished') {
    const message = `the ${kindOf(job)} is gone, and nobody saw how it ended`;
    const nextStep = 'It may have run, so check its effects before you submit it again.';
    return { state: 'deleted', reason: 'Vanished', message, nextStep, exit: kjobExit(EXIT.unknown) };
  }
  if (presence === 'deleted' || job.metadata?.deletionTimestamp) {
    const message = `someone deleted the ${kindOf(job)} before it ended`;
    return { state: 'deleted', reason: 'Deleted', message, exit: kjobExit(EXIT.terminated) };
  }
  return status;
}

const kjobExit = (code: number): JobStatus['exit'] => ({ code, source: 'kjob' });
