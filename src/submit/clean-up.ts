import type { State } from '../state/report.ts';
import { EXIT } from '../support/exit-codes.ts';

export type CleanUpPolicy = { rm: boolean; rmOn: 'succeeded' | 'failed' | undefined; keep: boolean };

/** What is known of a Job that `run` has stopped following. */
export type CleanUpFacts = {
  state: State | null;
  /** kjob's own exit code; undefined where it is a container's. */
  ownExitCode: number | undefined;
  /** kjob stopped waiting by itself: a time limit, a stuck Job, or `--fail-fast`. */
  gaveUp: boolean;
  /** False for a Job that `--reattach` found. */
  submittedNow: boolean;
  neverStarted: boolean;
  isInContact: boolean;
};

/** Whether `run` deletes the Job, and why. */
export function decideCleanUp(
  { state, ownExitCode, gaveUp, submittedNow, neverStarted, isInContact }: CleanUpFacts,
  { rm, rmOn, keep }: CleanUpPolicy,
): 'deleted' | 'deletedUnstarted' | undefined {
  if (!isInContact || !submittedNow || state === 'deleted' || ownExitCode === EXIT.unknown) return undefined;
  // Left alone, it would hold quota, and might start when nobody expects it to any more.
  if ((gaveUp || ownExitCode === EXIT.cannotStart) && neverStarted && !keep) return 'deletedUnstarted';
  return rm || (rmOn !== undefined && rmOn === state) ? 'deleted' : undefined;
}
