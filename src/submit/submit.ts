import { resourceRefOf, resourceOf, type Cluster } from '../cluster/cluster.ts';
import { ContactLost, rethrowExplained } from '../cluster/errors.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { verdictOf } from '../objects/job.ts';
import { nameOf, owningJobUid, uidOf, type Job } from '../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { trim } from '../objects/trim.ts';
import { UserError } from '../support/errors.ts';
import { awaitGone } from '../actions/actions.ts';
import { createOnce, dryRunCreate, unknownOutcome, unlessForbidden, withAnnotations } from './create.ts';
import { UnknownOutcome } from '../wait/endings.ts';
import { surveyJobs } from '../track/survey.ts';
import { checkSameSubmission, nameTaken } from './names.ts';

/** The garbage collector takes a moment over what a deleted Job owned. */
const COLLECTION_MS = 30_000;

export type Submitting = {
  reattach: boolean;
  replaceFailed: boolean;
  submittedBy: string | undefined;
  /** Stops a submission that has made nothing yet. */
  signal: AbortSignal;
  /** Aborts a while after `signal`, so that a create under way is not left half done. */
  afterGrace: AbortSignal;
};

export type Submitted = { job: Job; reattached: boolean; replaced?: boolean };

/** Makes the Job and what it owns, or finds the same submission under its name. */
export async function submit(cluster: Cluster, planned: PlannedJob, submitting: Submitting): Promise<Submitted> {
  const { signal, afterGrace, submittedBy } = submitting;
  const place = resourceRefOf('jobs', planned.job);
  const mustLook = submitting.reattach || planned.owned.length > 0;
  const existing = mustLook
    ? await cluster.get<JobManifest>(place, signal).catch(rethrowExplained({ ...place, verb: 'get' }))
    : undefined;
  if (existing) {
    const kept = await reattach(cluster, planned, existing, submitting);
    if (kept) return kept;
  }
  await Promise.all(planned.owned.map((object) => awaitFreeName(cluster, object, signal)));
  signal.throwIfAborted();
  const marked = withAnnotations(planned.job, submittedBy === undefined ? {} : { [MARK.submittedBy]: submittedBy });
  const { kind, object: job } = await createOnce(cluster, marked, afterGrace);
  if (!job) throw nameTaken(planned.job, submitting);
  if (!uidOf(job)) throw unknownOutcome(job, 'the reply was lost, and you may not get jobs');
  if (kind === 'taken')
    return (await reattach(cluster, planned, job, submitting)) ?? submit(cluster, planned, submitting);
  // The Job comes first, so that whatever stops kjob now, deleting the Job deletes all that was made.
  await createOwned(cluster, planned, job, afterGrace).catch(async (error: unknown) => {
    if (error instanceof ContactLost) {
      throw new UnknownOutcome(`job/${nameOf(job)} was created, but not all that it needs: ${error.message}`, {
        nextStep: 'Run the same command with --reattach, or delete the Job.',
      });
    }
    await cluster.delete('jobs', job, afterGrace).catch(() => {});
    throw error;
  });
  return {
    job: trim('jobs', job),
    reattached: false,
    replaced: existing !== undefined && !existing.metadata?.deletionTimestamp,
  };
}

/** Resolves to undefined once the name is free again. */
async function reattach(
  cluster: Cluster,
  planned: PlannedJob,
  existing: JobManifest,
  submitting: Submitting,
): Promise<Submitted | undefined> {
  const { signal } = submitting;
  if (!submitting.reattach) throw nameTaken(existing, submitting);
  const job = trim('jobs', existing);
  if (!job.metadata?.deletionTimestamp) {
    checkSameSubmission(planned.job, existing);
    if (!(submitting.replaceFailed && (await hasFailed(cluster, job, signal)))) {
      // A run that was killed halfway may have made the Job and no more.
      if (!verdictOf(job)) await createOwned(cluster, planned, job, signal);
      return { job, reattached: true };
    }
    // In the foreground, so that none of its pods runs beside those of the new one.
    await cluster.delete('jobs', job, signal, { foreground: true });
  }
  await awaitGone(cluster, job, signal);
  return undefined;
}

/** A Job that Kueue gave up on has failed too, though it has no verdict. */
async function hasFailed(cluster: Cluster, job: Job, signal: AbortSignal): Promise<boolean> {
  const verdict = verdictOf(job);
  if (verdict || !job.spec?.suspend) return verdict?.type === 'Failed';
  const { trackers } = await surveyJobs(cluster, job.metadata?.namespace, [job], signal);
  return trackers[0]?.report.state === 'failed';
}

/** Also finds out, before the Job exists, whether the server would refuse the object. */
async function awaitFreeName(cluster: Cluster, object: Manifest, signal: AbortSignal): Promise<void> {
  for (
    const until = cluster.clock.now() + COLLECTION_MS;
    !(await dryRunCreate(cluster, object, signal));
    await cluster.clock.sleep(500, signal)
  ) {
    const holder = await cluster
      .get<Manifest>(resourceRefOf(resourceOf(object.kind ?? ''), object), signal)
      .catch(unlessForbidden);
    if (cluster.clock.now() > until || (holder && owningJobUid(holder) === undefined)) throw ownedNameTaken(object);
  }
}

async function createOwned(cluster: Cluster, { owned }: PlannedJob, job: Job, signal: AbortSignal): Promise<void> {
  const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name: nameOf(job), uid: uidOf(job) }];
  for (const object of owned) {
    const withOwner = { ...object, metadata: { ...object.metadata, ownerReferences } };
    const made = await createOnce(cluster, withOwner, signal);
    if (made.kind === 'taken' && made.object && owningJobUid(made.object) !== uidOf(job)) throw ownedNameTaken(object);
  }
}

function ownedNameTaken(object: Manifest): UserError {
  return new UserError(`the Job needs a ${object.kind} named "${nameOf(object)}", and that name is taken`, {
    nextStep: 'Give the Job another name.',
  });
}
