import { manifestRefOf, resourceOf, type Cluster } from '../cluster/cluster.ts';
import { hasCode, rethrowExplained } from '../cluster/errors.ts';
import { nameOf, namespaceOf, uidOf } from '../objects/kubernetes.ts';
import type { Manifest, ObjectMeta } from '../objects/manifest.ts';
import { UserError } from '../support/errors.ts';
import { createOnce, kindAndName } from './create.ts';

const GARBAGE_COLLECTION_TIMEOUT_MS = 30_000;
const POLL_MS = 250;

export type OwnerReference = NonNullable<ObjectMeta['ownerReferences']>[number];

export function ownerReferenceTo(object: Manifest): OwnerReference {
  return { apiVersion: object.apiVersion, kind: object.kind, name: nameOf(object), uid: uidOf(object) };
}

/** Creates the object with this owner, or adds the owner to the one that exists. Resolves to the stored object. */
export async function createOrAddOwner(
  cluster: Cluster,
  manifest: Manifest,
  owner: OwnerReference,
  signal: AbortSignal,
): Promise<Manifest> {
  const { clock } = cluster;
  const ref = manifestRefOf(manifest);
  for (const deadline = clock.now() + GARBAGE_COLLECTION_TIMEOUT_MS; ; await clock.sleep(POLL_MS, signal)) {
    const isLastTry = clock.now() > deadline;
    const existing = await cluster.get<Manifest>(ref, signal).catch(rethrowExplained({ ...ref, verb: 'get' }));
    if (!existing) {
      const metadata = { ...manifest.metadata, ownerReferences: [owner] };
      const { kind, object } = await createOnce(cluster, { ...manifest, metadata }, signal);
      if (kind === 'created') return object;
    } else if (!existing.metadata?.deletionTimestamp) {
      const owners = existing.metadata?.ownerReferences ?? [];
      const others = owners.filter(({ uid }) => uid !== owner.uid);
      // One that has no owner came from a manifest, and must not go with the Jobs.
      if (owners.length === 0) return existing;
      const isOwner = others.length < owners.length || (await setOwners(cluster, existing, [...owners, owner], signal));
      if (isOwner && (isLastTry || (await isSafeFromCollection(cluster, existing, others, signal)))) return existing;
    }
    if (isLastTry) {
      throw new UserError(`${kindAndName(manifest)} keeps changing, or is stuck in deletion`, {
        nextStep: `See why with: kubectl describe ${kindAndName(manifest)} -n ${namespaceOf(manifest)}`,
      });
    }
  }
}

/** False if the object has changed or gone since it was read. */
async function setOwners(
  cluster: Cluster,
  object: Manifest,
  ownerReferences: OwnerReference[],
  signal: AbortSignal,
): Promise<boolean> {
  const ref = manifestRefOf(object);
  const metadata = { resourceVersion: object.metadata?.resourceVersion, ownerReferences };
  return cluster.patch(ref, { metadata }, signal).then(
    () => true,
    (error: unknown) => (hasCode(error, 404, 409) ? false : rethrowExplained({ ...ref, verb: 'patch' })(error)),
  );
}

/**
 * Once an object's owners are all gone, the garbage collector may delete it even though it has just gained a new one.
 * If it spares the object instead, it removes the references to those that are gone.
 */
async function isSafeFromCollection(
  cluster: Cluster,
  object: Manifest,
  earlierOwners: readonly OwnerReference[],
  signal: AbortSignal,
): Promise<boolean> {
  const latest = earlierOwners.at(-1);
  if (!latest) return true;
  const ref = { resource: resourceOf(latest.kind ?? ''), namespace: namespaceOf(object), name: latest.name };
  const found = await cluster.get<Manifest>(ref, signal).catch(rethrowExplained({ ...ref, verb: 'get' }));
  return found !== undefined && uidOf(found) === latest.uid && !found.metadata?.deletionTimestamp;
}
