import { EXIT } from '../support/exit-codes.ts';
import type { JobHistory } from './job-history.ts';
import type { Attempt, JobReport, State } from './report.ts';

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
): 'deleted' | 'deletedUnstarted' | undefined {
  const { state, ownExitCode, gaveUp, submittedNow, neverStarted, isInContact } = situation;
  if (!isInContact || !submittedNow || state === 'deleted' || ownExitCode === EXIT.unknown) return undefined;
  // So that it holds no quota, and cannot start when nobody expects it to any more.
  if ((gaveUp || ownExitCode === EXIT.cannotStart) && neverStarted && !keep) return 'deletedUnstarted';
  return rm || (rmOn !== undefined && rmOn === state) ? 'deleted' : undefined;
}

/** True only where that is certain: an attempt whose pods nobody saw may have done anything. */
export function hasNeverStarted(
  { attempts, pods, queue, state, reason }: JobReport,
  history: JobHistory,
  podsAreReadable: boolean,
): boolean {
  const ended = attempts.filter(({ endedAt }) => endedAt !== null);
  const wasSeen = ({ startedAt, endedAt }: Attempt): boolean =>
    pods.some(({ createdAt }) => createdAt !== null && createdAt >= (startedAt ?? '') && createdAt <= (endedAt ?? ''));
  const areAllSeen = podsAreReadable ? ended.every(wasSeen) : attempts.length === 0;
  // Kueue counts a check's rejection as an eviction, though it comes before any admission.
  const rejections = Number(state === 'failed' && reason === 'AdmissionCheck');
  return !history.mayHaveStarted && areAllSeen && (queue?.evictions ?? 0) - rejections <= ended.length;
}
