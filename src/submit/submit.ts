import { deleteJob } from '../actions/delete.ts';
import { jobRefOf, type Cluster } from '../cluster/cluster.ts';
import { rethrowExplained } from '../cluster/errors.ts';
import { trimJob } from '../kinds/parent-kinds.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { verdictOf } from '../objects/job.ts';
import { uidOf, type Job } from '../objects/kubernetes.ts';
import type { JobManifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { createOnce, unknownOutcome, withAnnotations } from './create.ts';
import { decideReattach, isBeingDeleted } from './existing.ts';
import { checkReattach, jobNameTaken } from './names.ts';
import {
  createMissingOwned,
  createOwnedOrRollBack,
  findTakenName,
  ownedNameTaken,
  type OwnedOptions,
} from './owned.ts';
import { withStates } from './read-existing.ts';
import { checkAccepted, waitUntilGone } from './replace.ts';

/** The garbage collector takes a moment to delete what an earlier Job of this name owned. */
const GARBAGE_COLLECTION_TIMEOUT_MS = 30_000;
const POLL_MS = 500;

export type SubmitOptions = OwnedOptions & {
  submittedBy: string | undefined;
  /** When the run began. */
  submittedAt: string;
  /** Stops a submission that has created nothing yet. */
  signal: AbortSignal;
  /** Aborts a while after `signal`, so that a submission in progress is not left half done. */
  graceSignal: AbortSignal;
};

export type SubmitResult = { job: Job; action: 'created' | 'reattached' | 'replaced' };

/** Creates the Job and what it owns, or finds the same submission under its name. */
export async function submit(cluster: Cluster, planned: PlannedJob, options: SubmitOptions): Promise<SubmitResult> {
  const { signal, graceSignal, names } = options;
  const { reattach } = names;
  let existing = reattach || planned.owned.length > 0 ? await getJob(cluster, planned, signal) : undefined;
  // Only the Job found now can be replaced. One that appears later is another run's try at the same work.
  const isReplacement = existing !== undefined && (await deleteIfFailed(cluster, planned, trimJob(existing), options));
  if (existing && isReplacement) {
    await waitUntilGone(cluster, trimJob(existing), options);
    existing = undefined;
  }
  for (; ; existing = undefined) {
    if (!existing) {
      const { kind, job } = await createUnlessTaken(cluster, planned, options);
      if (kind === 'created') return { job: trimJob(job), action: isReplacement ? 'replaced' : 'created' };
      existing = job;
    }
    const job = trimJob(existing);
    if (!reattach) throw await jobNameTaken(cluster, planned, names, signal, job);
    if (!isBeingDeleted(job)) {
      await checkReattach(cluster, planned, job, names, signal);
      if (!verdictOf(job)) await createMissingOwned(cluster, planned, existing, options, graceSignal);
      return { job, action: 'reattached' };
    }
    await waitUntilGone(cluster, job, options);
  }
}

async function createUnlessTaken(
  cluster: Cluster,
  planned: PlannedJob,
  options: SubmitOptions,
): Promise<{ kind: 'created' | 'taken'; job: JobManifest }> {
  const { signal, graceSignal, submittedBy, submittedAt } = options;
  const rival = await waitUntilOwnedNamesAreFree(cluster, planned, signal);
  if (rival) return { kind: 'taken', job: rival };
  signal.throwIfAborted();
  const marked = withAnnotations(planned.job, {
    [MARK.submittedAt]: submittedAt,
    ...(submittedBy !== undefined && { [MARK.submittedBy]: submittedBy }),
  });
  const { kind, object: job } = await createOnce(cluster, marked, graceSignal);
  if (!job) throw await jobNameTaken(cluster, planned, options.names, signal);
  if (!uidOf(job)) throw unknownOutcome(job, new Error('the reply was lost, and you may not get jobs'));
  // The Job comes first, so that whenever kjob is killed, deleting the Job deletes all that was created.
  if (kind === 'created') await createOwnedOrRollBack(cluster, planned, job, options, graceSignal);
  return { kind, job };
}

/** Resolves to the Job that another run has created meanwhile, if that is what took them. */
async function waitUntilOwnedNamesAreFree(
  cluster: Cluster,
  planned: PlannedJob,
  signal: AbortSignal,
): Promise<JobManifest | undefined> {
  const { clock } = cluster;
  for (const deadline = clock.now() + GARBAGE_COLLECTION_TIMEOUT_MS; ; await clock.sleep(POLL_MS, signal)) {
    const taken = await findTakenName(cluster, planned.owned, signal);
    if (!taken) return undefined;
    const rival = await getJob(cluster, planned, signal);
    if (rival) return rival;
    if (!taken.mayBeFreed || clock.now() > deadline) throw ownedNameTaken(taken.object);
  }
}

function getJob(cluster: Cluster, { job }: PlannedJob, signal: AbortSignal): Promise<JobManifest | undefined> {
  const ref = jobRefOf(job);
  return cluster.get<JobManifest>(ref, signal).catch(rethrowExplained({ ...ref, verb: 'get' }));
}

/** Does the first half of `--replace-failed`. Resolves to whether the Job is now being deleted. */
async function deleteIfFailed(
  cluster: Cluster,
  planned: PlannedJob,
  job: Job,
  { names, signal }: SubmitOptions,
): Promise<boolean> {
  if (!names.replaceFailed || isBeingDeleted(job)) return false;
  const [existing] = await withStates(cluster, [job], signal);
  if (!existing || decideReattach(planned.job, existing, true) !== 'replace') return false;
  await checkAccepted(cluster, planned, signal);
  // In the foreground, so that none of its pods runs beside those of the new Job.
  await deleteJob(cluster, job, signal, { foreground: true });
  return true;
}
