import { waitUntilDeleted } from '../actions/delete.ts';
import { resourceRefOf, type Cluster } from '../cluster/cluster.ts';
import { ContactLost, rethrowExplained } from '../cluster/errors.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import type { JobManifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { trim } from '../objects/trim.ts';
import { ignoreError } from '../support/debug.ts';
import { readJobs } from '../track/read-once.ts';
import { UnknownOutcome } from '../wait/errors.ts';
import { createOnce, unknownOutcome, withAnnotations } from './create.ts';
import { checkSameSubmission, nameTaken } from './names.ts';
import { createOwned, waitUntilNameIsFree } from './owned.ts';

export type SubmitOptions = {
  reattach: boolean;
  replaceFailed: boolean;
  submittedBy: string | undefined;
  /** Stops a submission that has created nothing yet. */
  signal: AbortSignal;
  /** Aborts a while after `signal`, so that a submission in progress is not left half done. */
  graceSignal: AbortSignal;
};

export type SubmitResult = { job: Job; action: 'created' | 'reattached' | 'replaced' };

/** Creates the Job and what it owns, or finds the same submission under its name. */
export async function submit(cluster: Cluster, planned: PlannedJob, options: SubmitOptions): Promise<SubmitResult> {
  const { signal, graceSignal, submittedBy } = options;
  const ref = resourceRefOf('jobs', planned.job);
  const existing =
    options.reattach || planned.owned.length > 0
      ? await cluster.get<JobManifest>(ref, signal).catch(rethrowExplained({ ...ref, verb: 'get' }))
      : undefined;
  const reattached = existing && (await reattachOrFreeName(cluster, planned, existing, options));
  if (reattached) return reattached;
  await Promise.all(planned.owned.map((object) => waitUntilNameIsFree(cluster, object, signal)));
  signal.throwIfAborted();
  const marked = withAnnotations(planned.job, submittedBy === undefined ? {} : { [MARK.submittedBy]: submittedBy });
  const { kind, object: job } = await createOnce(cluster, marked, graceSignal);
  if (!job) throw nameTaken(planned.job, options);
  if (!uidOf(job)) throw unknownOutcome(job, 'the reply was lost, and you may not get jobs');
  if (kind === 'taken') {
    return (await reattachOrFreeName(cluster, planned, job, options)) ?? submit(cluster, planned, options);
  }
  // The Job comes first, so that whenever kjob is killed, deleting the Job deletes all that was created.
  await createOwnedOrRollBack(cluster, planned, job, graceSignal);
  const isReplacement = existing !== undefined && !existing.metadata?.deletionTimestamp;
  return { job: trim('jobs', job), action: isReplacement ? 'replaced' : 'created' };
}

async function createOwnedOrRollBack(
  cluster: Cluster,
  { owned }: PlannedJob,
  job: Job,
  signal: AbortSignal,
): Promise<void> {
  try {
    await createOwned(cluster, owned, job, signal);
  } catch (error) {
    if (error instanceof ContactLost) {
      throw new UnknownOutcome(`job/${nameOf(job)} was created, but not all that it needs: ${error.message}`, {
        nextStep: 'Run the same command with --reattach, or delete the Job.',
      });
    }
    await cluster.delete('jobs', job, signal).catch(ignoreError(`delete job/${nameOf(job)}`));
    throw error;
  }
}

/** Resolves to undefined once the existing Job is gone, because it was being deleted or is replaced. */
async function reattachOrFreeName(
  cluster: Cluster,
  planned: PlannedJob,
  existing: JobManifest,
  options: SubmitOptions,
): Promise<SubmitResult | undefined> {
  const { signal } = options;
  if (!options.reattach) throw nameTaken(existing, options);
  const job = trim('jobs', existing);
  if (!job.metadata?.deletionTimestamp) {
    checkSameSubmission(planned.job, existing);
    if (!(options.replaceFailed && (await hasFailed(cluster, job, signal)))) {
      // A run that was killed halfway may have created the Job and nothing else.
      if (!verdictOf(job)) await createOwned(cluster, planned.owned, job, signal);
      return { job, action: 'reattached' };
    }
    // In the foreground, so that none of its pods runs beside those of the new Job.
    await cluster.delete('jobs', job, signal, { foreground: true });
  }
  await waitUntilDeleted(cluster, job, signal);
  return undefined;
}

/** A Job that Kueue gave up on has failed too, though it has no verdict. */
async function hasFailed(cluster: Cluster, job: Job, signal: AbortSignal): Promise<boolean> {
  const verdict = verdictOf(job);
  if (verdict || !job.spec?.suspend) return verdict?.type === 'Failed';
  const { trackedJobs } = await readJobs(cluster, namespaceOf(job), [job], signal);
  return trackedJobs[0]?.report.state === 'failed';
}
