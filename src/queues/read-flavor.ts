import type { Cluster } from '../cluster/cluster.ts';
import { hasCode, isRbacDenial, rethrowExplained } from '../cluster/errors.ts';
import { nameOf } from '../objects/kubernetes.ts';
import { resourceFlavorShape, type ResourceFlavor } from '../objects/resource-flavor.ts';
import { ignoreError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import { localQueueShape, usageOf } from './objects.ts';

const BY_LABEL = 'choose the nodes yourself with --gpu N --node-selector K=V';

/** `queue` is the LocalQueue that the Job names, which must have quota for `resource` in this flavor. */
export type FlavorQuery = { name: string; resource: string; namespace: string; queue: string | undefined };

/** Finds the flavor of `--gpu TYPE:N`, or says why it cannot be used. */
export async function readFlavor(cluster: Cluster, query: FlavorQuery, signal: AbortSignal): Promise<ResourceFlavor> {
  const { name } = query;
  const explained = rethrowExplained({ verb: 'list', resource: 'resourceflavors', namespace: undefined });
  if (!(await cluster.client.retry(() => cluster.kueueVersion(signal), signal).catch(explained))) {
    throw new UserError(`the GPU type "${name}" names a flavor of Kueue, and this cluster has no Kueue`, {
      nextStep: `Check --context, or ${BY_LABEL}.`,
    });
  }
  const [flavors, offered] = await Promise.all([
    listFlavors(cluster, name, signal).catch(explained),
    flavorsInQueue(cluster, query, signal),
  ]);
  if (offered && !offered.names.includes(name)) {
    throw new UserError(`queue "${offered.queue}" has no quota for ${query.resource} in a flavor named "${name}"`, {
      nextStep:
        offered.names.length > 0
          ? `Its GPU types are: ${listed(offered.names, 20)}.`
          : 'It has none in any flavor; pick another queue from: kubectl kjob queues',
    });
  }
  if (!flavors) {
    throw new UserError(`the GPU type "${name}" names a flavor of Kueue, and you may not read resourceflavors`, {
      nextStep: `Either ${BY_LABEL}, or ask an administrator for the ClusterRole in: kubectl kjob doctor -o yaml --with queues`,
    });
  }
  const flavor = flavors.find((candidate) => nameOf(candidate) === name);
  if (flavor) return flavor;
  throw new UserError(`the GPU type "${name}" is not a ResourceFlavor of this cluster`, {
    nextStep: flavors.length > 0 ? `Its flavors are: ${listed(flavors.map(nameOf), 20)}.` : 'See: kubectl kjob queues',
  });
}

/** All flavors, or with `get` alone the one that is wanted. Undefined if neither is allowed. */
async function listFlavors(cluster: Cluster, name: string, signal: AbortSignal): Promise<ResourceFlavor[] | undefined> {
  const ref = { resource: 'resourceflavors', namespace: undefined };
  try {
    return (await cluster.listAs((raw) => resourceFlavorShape(raw) ?? {}, ref, signal, 'persistently')).items;
  } catch (error) {
    if (!isRbacDenial(error)) throw error;
  }
  try {
    return [resourceFlavorShape(await cluster.get({ ...ref, name }, signal)) ?? []].flat();
  } catch (error) {
    if (hasCode(error, 403)) return undefined;
    throw error;
  }
}

/** A LocalQueue's status lists every flavor of its ClusterQueue. Kueue puts a Job that names no queue in `default`. */
async function flavorsInQueue(
  cluster: Cluster,
  { resource, namespace, queue = 'default' }: FlavorQuery,
  signal: AbortSignal,
): Promise<{ queue: string; names: string[] } | undefined> {
  const localQueues = await cluster
    .listAs((raw) => localQueueShape(raw) ?? {}, { resource: 'localqueues', namespace }, signal, 'briefly')
    .catch(ignoreError('list localqueues', signal));
  const usage = usageOf(localQueues?.items.find((candidate) => nameOf(candidate) === queue) ?? {});
  if (!usage?.length) return undefined;
  return { queue, names: usage.filter(({ name }) => name === resource).map(({ flavor }) => flavor) };
}
