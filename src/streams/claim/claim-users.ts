import type { V1PersistentVolumeClaim, V1Pod } from '@kubernetes/client-node';
import type { Cluster } from '../../cluster/cluster.ts';
import { nullIfForbidden, rethrowExplained } from '../../cluster/errors.ts';
import { byCreation, nameOf } from '../../objects/kubernetes.ts';
import type { Json } from '../../objects/manifest.ts';
import { MARK } from '../../objects/marks.ts';
import { hasEnded } from '../../objects/pod.ts';
import { UserError } from '../../support/errors.ts';

export type ClaimRef = { namespace: string; claim: string };
export type PodManifest = Json<V1Pod>;
type ClaimManifest = Json<V1PersistentVolumeClaim>;

export type ClaimUsers = {
  /** The node that the volume is attached to, unless it is known that any node can mount it. */
  node: string | undefined;
  /** The pod whose user, tolerations and queue are known to suit the claim: one that runs, else the newest. */
  model: PodManifest | undefined;
};

/** Refuses a claim that no further pod could mount. */
export async function readClaimUsers(cluster: Cluster, ref: ClaimRef, signal: AbortSignal): Promise<ClaimUsers> {
  const { namespace, claim: name } = ref;
  const claimRef = { resource: 'persistentvolumeclaims', namespace, name };
  const ifUser = (raw: unknown): PodManifest[] => (volumeOf(raw as PodManifest, name) ? [raw as PodManifest] : []);
  const [claim, pods] = await Promise.all([
    cluster
      .get<ClaimManifest>(claimRef, signal)
      .catch(nullIfForbidden)
      .catch(rethrowExplained({ ...claimRef, verb: 'get' })),
    cluster
      .listAs(ifUser, { resource: 'pods', namespace }, signal, 'persistently')
      .catch(rethrowExplained({ verb: 'list', resource: 'pods', namespace })),
  ]);
  if (claim === undefined || claim?.metadata?.deletionTimestamp) {
    const problem = claim ? 'is being deleted' : 'does not exist';
    throw new UserError(`PersistentVolumeClaim "${name}" ${problem} in namespace ${namespace}`, {
      nextStep: `See those that exist with: kubectl get pvc -n ${namespace}`,
    });
  }
  if (claim?.spec?.volumeMode === 'Block') {
    throw new UserError(`pvc/${name} is a block device, and has no files`, { nextStep: 'Name another claim.' });
  }
  return claimUsers(name, claim?.spec?.accessModes, pods.items.flat());
}

/** `accessModes` is undefined where the claim may not be read. */
export function claimUsers(claim: string, accessModes: string[] | undefined, pods: PodManifest[]): ClaimUsers {
  const newestFirst = pods.toSorted((a, b) => byCreation(b, a));
  const holders = newestFirst.filter((pod) => pod.spec?.nodeName && !hasEnded(pod));
  const [holder] = holders;
  if (holder && accessModes?.includes('ReadWriteOncePod')) throw heldByOnePod(claim, holder);
  const isShared = accessModes?.some((mode) => mode.endsWith('Many'));
  return {
    node: isShared ? undefined : holder?.spec?.nodeName,
    model: [...holders, ...newestFirst].find((pod) => !pod.metadata?.labels?.[MARK.helper]),
  };
}

/** The first container that mounts the claim, and where. */
export function mountOf(pod: PodManifest, claim: string): { container: string; path: string } | undefined {
  const volume = volumeOf(pod, claim);
  const mounts = (pod.spec?.containers ?? []).flatMap(({ name: container = '', volumeMounts = [] }) =>
    volumeMounts.filter(({ name }) => name === volume).map(({ mountPath: path = '' }) => ({ container, path })),
  );
  return mounts[0];
}

const volumeOf = (pod: PodManifest, claim: string): string | undefined =>
  pod.spec?.volumes?.find((volume) => volume.persistentVolumeClaim?.claimName === claim)?.name;

function heldByOnePod(claim: string, holder: PodManifest): UserError {
  const job = holder.metadata?.ownerReferences?.find(({ kind }) => kind === 'Job')?.name;
  const path = mountOf(holder, claim)?.path;
  return new UserError(`pvc/${claim} is ReadWriteOncePod, and pod ${nameOf(holder)} has it`, {
    nextStep: job && path ? `Until that ends, its files are at job/${job}:${path}` : 'Wait until that pod has ended.',
  });
}
