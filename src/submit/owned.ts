import { jobRefOf, manifestRefOf, type Cluster } from '../cluster/cluster.ts';
import { ContactLost, nullIfForbidden } from '../cluster/errors.ts';
import { parentKindOf, podTemplatesOf } from '../kinds/parent-kinds.ts';
import { isCodeChunk, withoutChunkData } from '../manifest/code.ts';
import type { DraftPod } from '../manifest/draft.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { referencesOf } from '../manifest/references.ts';
import { argumentOf, typedNameOf } from '../objects/job.ts';
import { nameOf, namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../objects/manifest.ts';
import { ownerOf } from '../objects/parent.ts';
import { UserError } from '../support/errors.ts';
import { UnknownOutcome } from '../wait/errors.ts';
import { ownerReferenceTo } from './add-owner.ts';
import { createOnce, dryRunCreate } from './create.ts';
import { flagsToContinue, type TakenNameOptions } from './existing.ts';
import { rollBack } from './roll-back.ts';
import type { SharedCode } from './shared-code.ts';
import { sendWithProgress } from './upload-progress.ts';

/** `mayBeFreed`: a Job owns the object that has the name, or it cannot be read. */
export type TakenName = { object: Manifest; mayBeFreed: boolean };

type Dependents = Pick<PlannedJob, 'owned' | 'shared'>;

export type OwnedOptions = {
  names: TakenNameOptions;
  /** Needed for the points of a sweep. */
  sharedCode?: SharedCode;
  /** Gets what the submission waits for, where that takes a while. */
  onNotice?: (message: string) => void;
};

/** Also finds out, before the Job exists, whether the server would reject one of the objects. */
export async function findTakenName(
  cluster: Cluster,
  objects: readonly Manifest[],
  signal: AbortSignal,
): Promise<TakenName | undefined> {
  const accepted = await Promise.all(objects.map((object) => dryRunCreate(cluster, withoutChunkData(object), signal)));
  const object = objects.find((_, index) => !accepted[index]);
  if (!object) return undefined;
  const existing = await cluster.get<Manifest>(manifestRefOf(object), signal).catch(nullIfForbidden);
  const owner = existing && ownerOf(existing);
  return { object, mayBeFreed: !existing || owner?.kind === 'Job' || parentKindOf(owner ?? {}) !== undefined };
}

/** For a Job that this run has just created, and deletes again if it cannot have all that it needs. */
export async function createOwnedOrRollBack(
  cluster: Cluster,
  dependents: Dependents,
  job: JobManifest,
  options: OwnedOptions,
  signal: AbortSignal,
): Promise<void> {
  try {
    await createOwned(cluster, dependents, job, options, signal);
  } catch (error) {
    // What the Job owns goes with it, so it no longer matters whether that was created.
    const cause = error instanceof UnknownOutcome ? error.cause : error;
    const isDeleted = !(cause instanceof ContactLost) && (await rollBack(cluster, jobRefOf(job).resource, job));
    throw isDeleted ? cause : incomplete(job, error, options);
  }
}

/** For a Job that `--reattach` found. A run that was killed halfway may have created it and nothing else. */
export async function createMissingOwned(
  cluster: Cluster,
  dependents: Dependents,
  job: JobManifest,
  options: OwnedOptions,
  signal: AbortSignal,
): Promise<void> {
  await createOwned(cluster, dependents, job, options, signal).catch((error: unknown) => {
    throw incomplete(job, error, options);
  });
}

export function ownedNameTaken(object: Manifest): UserError {
  return new UserError(`the Job needs a ${object.kind} named "${nameOf(object)}", and that name is taken`, {
    nextStep: `Delete that ${object.kind} if nothing uses it, or give the Job another name.`,
  });
}

/** Creates the objects with the Job as their owner. Those that it owns already are left as they are. */
async function createOwned(
  cluster: Cluster,
  { owned, shared = [] }: Dependents,
  job: JobManifest,
  { sharedCode, onNotice }: OwnedOptions,
  signal: AbortSignal,
): Promise<void> {
  const ownerReferences = [ownerReferenceTo(job)];
  // A Job that `--reattach` found has other chunks if another zlib compressed its files.
  const references = podTemplatesOf(job).flatMap(({ spec }) => referencesOf(spec as DraftPod));
  const referenced = new Set(references.map(({ name }) => name));
  const isNeeded = (object: Manifest): boolean => !isCodeChunk(object) || referenced.has(nameOf(object));
  const create = async (object: Manifest): Promise<void> => {
    const result = await createOnce(cluster, { ...object, metadata: { ...object.metadata, ownerReferences } }, signal);
    if (result.kind === 'taken' && result.object && ownerOf(result.object)?.uid !== uidOf(job)) {
      throw ownedNameTaken(object);
    }
  };
  await sendWithProgress(owned.filter(isNeeded), create, { clock: cluster.clock, onNotice });
  await sharedCode?.addOwner(shared.filter(isNeeded), job, signal);
}

function incomplete(job: Job, cause: unknown, { names }: OwnedOptions): UnknownOutcome {
  const flags = flagsToContinue(names);
  const rerun = flags ? `Run the same command with ${flags}, or delete it` : 'Delete it';
  const why = cause instanceof Error ? cause.message : String(cause);
  return new UnknownOutcome(`${typedNameOf(job)} is left in the cluster, and may lack some of what it needs: ${why}`, {
    nextStep: `${rerun}: kubectl kjob delete ${argumentOf(job)} -n ${namespaceOf(job)}`,
    cause,
  });
}
