import { deleteJob, waitUntilDeleted } from '../actions/delete.ts';
import { resourceRefOf, type Cluster } from '../cluster/cluster.ts';
import { rethrowExplained } from '../cluster/errors.ts';
import { withoutChunkData } from '../manifest/code.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { verdictOf } from '../objects/job.ts';
import { namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import type { JobManifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { trim } from '../objects/trim.ts';
import { readJobs } from '../track/read-once.ts';
import { WaitStopped } from '../wait/errors.ts';
import { createOnce, dryRunCreate, unknownOutcome, withAnnotations } from './create.ts';
import { checkSameSubmission, isSameSubmission, nameTaken } from './names.ts';
import {
  createMissingOwned,
  createOwnedOrRollBack,
  findTakenName,
  ownedNameTaken,
  type OwnedOptions,
} from './owned.ts';

/** The garbage collector takes a moment to delete what an earlier Job of this name owned. */
const GARBAGE_COLLECTION_TIMEOUT_MS = 30_000;
const POLL_MS = 500;

export type SubmitOptions = OwnedOptions & {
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
  const { signal, graceSignal, reattach } = options;
  let existing = reattach || planned.owned.length > 0 ? await getJob(cluster, planned, signal) : undefined;
  // Only the Job found now can be replaced. One that appears later is another run's try at the same work.
  const isReplacement = existing !== undefined && (await deleteIfFailed(cluster, planned, existing, options));
  if (existing && isReplacement) {
    await waitUntilGone(cluster, existing, options);
    existing = undefined;
  }
  for (; ; existing = undefined) {
    if (!existing) {
      const { kind, job } = await createUnlessTaken(cluster, planned, options);
      if (kind === 'created') return { job: trim('jobs', job), action: isReplacement ? 'replaced' : 'created' };
      existing = job;
    }
    if (!reattach) throw nameTaken(existing, { reattach, isSame: isSameSubmission(planned.job, existing) });
    if (!existing.metadata?.deletionTimestamp) {
      checkSameSubmission(planned.job, existing);
      const job = trim('jobs', existing);
      if (!verdictOf(job)) await createMissingOwned(cluster, planned, existing, options, graceSignal);
      return { job, action: 'reattached' };
    }
    await waitUntilGone(cluster, existing, options);
  }
}

async function createUnlessTaken(
  cluster: Cluster,
  planned: PlannedJob,
  options: SubmitOptions,
): Promise<{ kind: 'created' | 'taken'; job: JobManifest }> {
  const { signal, graceSignal, submittedBy } = options;
  const rival = await waitUntilOwnedNamesAreFree(cluster, planned, signal);
  if (rival) return { kind: 'taken', job: rival };
  signal.throwIfAborted();
  const marked = withAnnotations(planned.job, submittedBy === undefined ? {} : { [MARK.submittedBy]: submittedBy });
  const { kind, object: job } = await createOnce(cluster, marked, graceSignal);
  if (!job) throw nameTaken(planned.job, options);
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
  const ref = resourceRefOf('jobs', job);
  return cluster.get<JobManifest>(ref, signal).catch(rethrowExplained({ ...ref, verb: 'get' }));
}

/** Does the first half of `--replace-failed`. Resolves to whether the Job is now being deleted. */
async function deleteIfFailed(
  cluster: Cluster,
  planned: PlannedJob,
  existing: JobManifest,
  { replaceFailed, signal }: SubmitOptions,
): Promise<boolean> {
  if (!replaceFailed || existing.metadata?.deletionTimestamp) return false;
  checkSameSubmission(planned.job, existing);
  const job = trim('jobs', existing);
  if (!(await hasFailed(cluster, job, signal))) return false;
  // The server checks permissions and admission before the name. If it would refuse the new Job, the old one stays.
  for (const object of [planned.job, ...planned.owned.map(withoutChunkData)])
    await dryRunCreate(cluster, object, signal);
  // In the foreground, so that none of its pods runs beside those of the new Job.
  await deleteJob(cluster, job, signal, { foreground: true });
  return true;
}

/** A Job that Kueue gave up on has failed too, though it has no verdict. */
async function hasFailed(cluster: Cluster, job: Job, signal: AbortSignal): Promise<boolean> {
  const verdict = verdictOf(job);
  if (verdict || !job.spec?.suspend) return verdict?.type === 'Failed';
  const { trackedJobs } = await readJobs(cluster, namespaceOf(job), [job], signal);
  return trackedJobs[0]?.report.state === 'failed';
}

/** `--quiet` hides the notices, so the error of a `--timeout` repeats the last. */
async function waitUntilGone(cluster: Cluster, job: JobManifest, { signal, onNotice }: SubmitOptions): Promise<void> {
  let lastNotice: string | undefined;
  await waitUntilDeleted(cluster, trim('jobs', job), signal, (message) => {
    lastNotice = message;
    onNotice?.(message);
  }).catch((error: unknown) => {
    if (!(error instanceof WaitStopped) || lastNotice === undefined) throw error;
    throw new WaitStopped({ ...error.giveUp, message: `${error.message} while ${lastNotice}` });
  });
}
