import { manifestRefOf, type Cluster } from '../cluster/cluster.ts';
import { nullIfForbidden } from '../cluster/errors.ts';
import { nameOf, owningJobUid, uidOf, type Job } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { UserError } from '../support/errors.ts';
import { createOnce, dryRunCreate } from './create.ts';

/** The garbage collector takes a moment to delete what an earlier Job of this name owned. */
const GARBAGE_COLLECTION_TIMEOUT_MS = 30_000;
const POLL_MS = 500;

/** Also finds out, before the Job exists, whether the server would reject the object. */
export async function waitUntilNameIsFree(cluster: Cluster, object: Manifest, signal: AbortSignal): Promise<void> {
  const { clock } = cluster;
  const deadline = clock.now() + GARBAGE_COLLECTION_TIMEOUT_MS;
  while (!(await dryRunCreate(cluster, object, signal))) {
    const existing = await cluster.get<Manifest>(manifestRefOf(object), signal).catch(nullIfForbidden);
    if (clock.now() > deadline || (existing && owningJobUid(existing) === undefined)) throw ownedNameTaken(object);
    await clock.sleep(POLL_MS, signal);
  }
}

/** Creates the objects with the Job as their owner. Those that it owns already are left as they are. */
export async function createOwned(
  cluster: Cluster,
  objects: readonly Manifest[],
  job: Job,
  signal: AbortSignal,
): Promise<void> {
  const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name: nameOf(job), uid: uidOf(job) }];
  for (const object of objects) {
    const result = await createOnce(cluster, { ...object, metadata: { ...object.metadata, ownerReferences } }, signal);
    if (result.kind === 'taken' && result.object && owningJobUid(result.object) !== uidOf(job)) {
      throw ownedNameTaken(object);
    }
  }
}

function ownedNameTaken(object: Manifest): UserError {
  return new UserError(`the Job needs a ${object.kind} named "${nameOf(object)}", and that name is taken`, {
    nextStep: 'Give the Job another name.',
  });
}
