import { nameOf, namespaceOf, owningJobUid, uidOf, type Job, type KubeObject } from '../objects/kubernetes.ts';
import type { Workload } from '../objects/kueue.ts';
import { KUEUE_LABEL } from '../objects/marks.ts';
import { segment, type Cluster, type ResourceRef, type Selectors } from './cluster.ts';
import { ApiError } from './errors.ts';

const VISIBILITY_GROUP = 'visibility.kueue.x-k8s.io';

type PendingWorkload = KubeObject & { positionInLocalQueue?: number };

export function workloadQuery(
  namespace: string | undefined,
  jobUid: string,
): ResourceRef & Selectors & { resource: 'workloads' } {
  return { resource: 'workloads', namespace, labelSelector: `${KUEUE_LABEL.jobUid}=${jobUid}` };
}

export async function listWorkloads(cluster: Cluster, job: Job, signal: AbortSignal): Promise<Workload[]> {
  return (await cluster.list(workloadQuery(namespaceOf(job), uidOf(job)), signal, 'briefly')).items;
}

/** Positions from 1, by Job uid, of the first `limit` in a LocalQueue. One try: the API has no watch, so callers poll. */
export async function readPositions(
  cluster: Cluster,
  queue: { namespace: string; name: string; limit: number },
  signal: AbortSignal,
): Promise<Map<string, number>> {
  const version = await cluster.kueueVersion(signal, VISIBILITY_GROUP);
  if (version === undefined) throw new ApiError(404, { reason: 'NotFound' });
  const path = `/apis/${VISIBILITY_GROUP}/${version}/namespaces/${segment(queue.namespace)}/localqueues/${segment(queue.name)}/pendingworkloads`;
  const { items } = await cluster.client.json<{ items?: PendingWorkload[] }>({
    path,
    query: { limit: queue.limit },
    signal,
  });
  return new Map((items ?? []).map((item) => [owningJobUid(item) ?? '', (item.positionInLocalQueue ?? 0) + 1]));
}

/** The name of the Job with this uid, through its Workload. */
export async function jobNameByUid(
  cluster: Cluster,
  namespace: string,
  uid: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const [workload] = (await cluster.list(workloadQuery(namespace, uid), signal, 'briefly')).items;
  return workload && (workload.metadata?.ownerReferences?.[0]?.name ?? nameOf(workload));
}
