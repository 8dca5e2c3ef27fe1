import type { Deliverable } from '../events/ending.ts';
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
  /** The user quit the live view, and chose to leave this Job running. */
  isLeftByUser: boolean;
  /** False for a Job that `--reattach` found. */
  submittedNow: boolean;
  neverStarted: boolean;
  isInContact: boolean;
  undelivered: readonly Deliverable[];
};

/** `withhold`: the flags ask to delete the Job, but that could lose something. */
export type CleanUpDecision = 'keep' | 'withhold' | 'delete' | 'deleteUnstarted';

/** The one rule for whether `run` deletes a Job. */
export function decideCleanUp(facts: CleanUpFacts, { rm, rmOn, keep }: CleanUpPolicy): CleanUpDecision {
  const { state, ownExitCode, gaveUp, isLeftByUser, submittedNow, neverStarted, isInContact, undelivered } = facts;
  if (!submittedNow || isLeftByUser || state === 'deleted' || ownExitCode === EXIT.unknown) return 'keep';
  // It has no output to lose. Left alone, it would hold quota, and might start when nobody expects it to any more.
  if ((gaveUp || ownExitCode === EXIT.cannotStart) && neverStarted && !keep && isInContact) return 'deleteUnstarted';
  if (!rm && rmOn !== state) return 'keep';
  return isInContact && undelivered.length === 0 ? 'delete' : 'withhold';
}
