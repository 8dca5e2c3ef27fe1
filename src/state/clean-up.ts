import { EXIT } from '../support/exit-codes.ts';
import type { State } from './report.ts';

export type CleanUpFlags = { rm: boolean; rmOn: 'succeeded' | 'failed' | undefined; keep: boolean };

export type Situation = {
  state: State | null;
  /** kjob's own exit code; undefined where it is a container's. */
  ownExitCode: number | undefined;
  /** kjob stopped waiting by itself: a time limit, a stuck Job, or `--fail-fast`. */
  gaveUp: boolean;
  submittedNow: boolean;
  neverStarted: boolean;
  isInContact: boolean;
};

/** Whether `run` deletes a Job that it has stopped following, and why. */
export function cleanUpOf(
  situation: Situation,
  { rm, rmOn, keep }: CleanUpFlags,
): 'removed' | 'removedUnstarted' | undefined {
  const { state, ownExitCode, gaveUp, submittedNow, neverStarted, isInContact } = situation;
  if (!isInContact || !submittedNow || state === 'deleted' || ownExitCode === EXIT.unknown) return undefined;
  // So that it holds no quota, and cannot start when nobody expects it to any more.
  if ((gaveUp || ownExitCode === EXIT.cannotStart) && neverStarted && !keep) return 'removedUnstarted';
  return rm || (rmOn !== undefined && rmOn === state) ? 'removed' : undefined;
}
