import { differences, isSubmittedByKjob } from '../manifest/submission.ts';
import { pointOf } from '../objects/job.ts';
import type { Job } from '../objects/kubernetes.ts';

/** The flags that say what to do where a Job already has the name. */
export type TakenNameOptions = {
  reattach: boolean;
  replaceFailed: boolean;
  replace: boolean;
  /** `--rm` or `--rm-on`, beside which `--reattach` is refused. */
  deletesJobs: boolean;
};

/** How to carry on with a run that was cut short. Undefined where `--reattach` would be refused. */
export function flagsToContinue({ replace, deletesJobs }: TakenNameOptions): string | undefined {
  if (deletesJobs) return undefined;
  return replace ? '--reattach instead of --replace' : '--reattach';
}

/** A Job in the cluster. One that Kueue gave up on has failed, though it has no verdict. */
export type ExistingJob = { job: Job; state: 'succeeded' | 'failed' | 'unfinished' };

/** `keep`: a point that succeeded with other settings, and is followed like the same submission. */
export type ReattachAction = 'follow' | 'keep' | 'replace' | 'refuse';

export const isSameSubmission = (planned: Job, existing: Job): boolean => differences(planned, existing).length === 0;

/** The one rule for what `--reattach` does with the Job that has the planned one's name. */
export function decideReattach(planned: Job, { job, state }: ExistingJob, replaceFailed: boolean): ReattachAction {
  const isSame = isSameSubmission(planned, job);
  const isSameKind = Boolean(pointOf(planned)) === Boolean(pointOf(job));
  if (replaceFailed && state === 'failed' && (isSame || (isSameKind && isSubmittedByKjob(job)))) return 'replace';
  if (isSame) return 'follow';
  const params = paramsKey(planned);
  return replaceFailed && state === 'succeeded' && params !== undefined && params === paramsKey(job)
    ? 'keep'
    : 'refuse';
}

/** Equal for points with the same parameters, in any order. Undefined for a Job that is no point. */
export function paramsKey(job: Job): string | undefined {
  const params = pointOf(job)?.params;
  return params && JSON.stringify(Object.entries(params).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export const isBeingDeleted = (job: Job): boolean => Boolean(job.metadata?.deletionTimestamp);

export const isReplaceable = ({ job, state }: ExistingJob): boolean => state !== 'unfinished' || isBeingDeleted(job);
