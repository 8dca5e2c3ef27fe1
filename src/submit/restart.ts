import { deleteJob } from '../actions/delete.ts';
import { resourceRefOf, type Cluster } from '../cluster/cluster.ts';
import { ContactLost, rethrowExplained } from '../cluster/errors.ts';
import type { Ending } from '../events/ending.ts';
import { atAttempt } from '../manifest/edits/restarts.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { maxRestartsOf, restartAttemptOf } from '../objects/job.ts';
import { nameOf, uidOf, type Job } from '../objects/kubernetes.ts';
import type { JobManifest } from '../objects/manifest.ts';
import { UserError } from '../support/errors.ts';
import { endingFromError } from '../wait/endings.ts';
import { UnknownOutcome } from '../wait/errors.ts';
import type { FollowResult } from '../wait/follow-job.ts';
import { flagsToContinue, isBeingDeleted, type TakenNameOptions } from './existing.ts';
import { checkAccepted, waitUntilGone } from './replace.ts';
import { submit, type SubmitOptions, type SubmitResult } from './submit.ts';

/** How long another client may take from deleting a failed attempt to creating the next. */
const SUCCESSOR_TIMEOUT_MS = 10_000;
const POLL_MS = 500;

/**
 * Whether this client must start all ranks again. A deadline is not worth a retry, and a Job that Kueue gave up on has
 * no verdict.
 */
export function needsRestart(planned: JobManifest, job: Job, { ending, verdict }: FollowResult): boolean {
  const hasFailedVerdict = verdict?.type === 'Failed' && verdict.reason !== 'DeadlineExceeded';
  const hasFailed = ending.state === 'failed' && (hasFailedVerdict || ending.reason === 'MainExited');
  return hasFailed && hasRestartsLeft(planned, job);
}

/** False for a JobSet, which restarts by itself. */
export const hasRestartsLeft = (planned: JobManifest, job: Job): boolean =>
  planned.kind === 'Job' && restartAttemptOf(job) < maxRestartsOf(planned);

export function unattendedNotice(names: TakenNameOptions): string {
  const flags = flagsToContinue(names) ?? '--reattach instead of --rm-on';
  return `only an attached run restarts these ranks; to go on with that, repeat it with the Job's name and ${flags}`;
}

export function restartNotice(planned: Job, failed: Job, { message }: Ending): string {
  const attempt = `attempt ${restartAttemptOf(failed) + 1} of ${maxRestartsOf(planned) + 1}`;
  return `${attempt} failed: ${message}; restarting all ranks`;
}

/** After a refusal the last attempt's failure stands. Any other error leaves the run unfinished, or unknown. */
export function endingAfterFailedRestart(failed: Ending, error: unknown): Ending {
  const isRefusal = error instanceof UserError && !(error instanceof UnknownOutcome || error instanceof ContactLost);
  return isRefusal ? failed : { ...endingFromError(error, failed.report), undelivered: failed.undelivered };
}

/**
 * Replaces a failed attempt with the next. The ranks' host names come from the Job's, so the name stays the same.
 * Two clients may follow one run, and then the one that is second to create follows the other's Job.
 */
export async function restart(
  cluster: Cluster,
  planned: PlannedJob,
  failed: Job,
  options: SubmitOptions,
): Promise<SubmitResult> {
  const { signal, graceSignal } = options;
  const next = { ...planned, job: atAttempt(planned.job, restartAttemptOf(failed) + 1) };
  const names = { ...options.names, reattach: true, replace: false, replaceFailed: false };
  const current = await readByName(cluster, failed, signal);
  const isUntouched = current !== undefined && uidOf(current) === uidOf(failed) && !isBeingDeleted(current);
  if (isUntouched) {
    await checkAccepted(cluster, next, signal);
    // In the foreground, so that no old rank can meet a new one.
    await deleteJob(cluster, failed, graceSignal, { foreground: true });
  }
  // Once the failed Job is deleted, stopping would leave nothing of the run, so Ctrl-C gives it a while to finish.
  const submitOptions = { ...options, names, signal: isUntouched ? graceSignal : signal };
  await waitUntilGone(cluster, failed, submitOptions);
  const mayHaveExpired = failed.spec?.ttlSecondsAfterFinished !== undefined;
  if (!isUntouched && !mayHaveExpired) await waitForSuccessor(cluster, failed, signal);
  return submit(cluster, next, submitOptions);
}

/** Someone else deleted the failed Job: another client that restarts it, or a person who wants it to end. */
async function waitForSuccessor(cluster: Cluster, failed: Job, signal: AbortSignal): Promise<void> {
  const { clock } = cluster;
  for (const deadline = clock.now() + SUCCESSOR_TIMEOUT_MS; clock.now() < deadline;) {
    if (await readByName(cluster, failed, signal)) return;
    await clock.sleep(POLL_MS, signal);
  }
  throw new UserError(`someone else deleted job/${nameOf(failed)}`);
}

function readByName(cluster: Cluster, job: Job, signal: AbortSignal): Promise<Job | undefined> {
  const ref = resourceRefOf('jobs', job);
  return cluster.read(ref, signal).catch(rethrowExplained({ ...ref, verb: 'get' }));
}
