import { resourceOf, type Cluster } from '../cluster/cluster.ts';
import { namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { queuedOwnerOf, type Owner } from '../objects/parent.ts';
import { noteIgnored } from '../support/debug.ts';
import { trimJob } from './parent-kinds.ts';

/** Owner references can form a cycle. */
const MAX_DEPTH = 5;
/** Anyone who may create a Job chooses its owner's apiVersion, and that goes into a URL. */
const API_VERSION = /^[a-z0-9][-.a-z0-9]*\/v[a-z0-9]+$/;

/** `object` is undefined for an owner that is gone, and null for one that cannot be read. */
export type Ancestor = { owner: Owner; object: Job | undefined | null };

/** The Job's owner, that one's owner, and so on, of whatever kinds, as far as they can be read. */
export async function readAncestors(cluster: Cluster, job: Job, signal: AbortSignal): Promise<Ancestor[]> {
  const ancestors: Ancestor[] = [];
  for (let owner = queuedOwnerOf(job); owner && ancestors.length < MAX_DEPTH;) {
    const object = await readOwner(cluster, namespaceOf(job), owner, signal);
    ancestors.push({ owner, object });
    owner = object ? queuedOwnerOf(object) : undefined;
  }
  return ancestors;
}

async function readOwner(
  cluster: Cluster,
  namespace: string,
  { apiVersion = '', kind = '', name, uid }: Owner,
  signal: AbortSignal,
): Promise<Ancestor['object']> {
  // The core group has nothing that Kueue queues with its Jobs, and kjob reads no Secret unasked.
  if (!API_VERSION.test(apiVersion) || !/^\w+$/.test(kind)) return null;
  try {
    const object = await cluster.get<Manifest>(
      { resource: resourceOf(kind), apiVersion, namespace, name },
      signal,
      'briefly',
    );
    return object && uidOf(object) === uid ? trimJob(object) : undefined;
  } catch (error) {
    signal.throwIfAborted();
    return noteIgnored(`get ${resourceOf(kind)}/${name}`, error) ?? null;
  }
}
