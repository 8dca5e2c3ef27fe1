import { nameOf } from '../objects/kubernetes.ts';
import {
  hasQuota,
  isFinished,
  type ClusterQueue,
  type FlavorUsage,
  type LocalQueue,
  type Workload,
} from '../objects/kueue.ts';
import { quantityValue } from '../objects/quantity.ts';
import { formatQuantity } from './flavor-text.ts';

export type QueueUsage = {
  /** `used` is the ClusterQueue's if `quota` is known, and otherwise the LocalQueue's. */
  resources: { flavor: string; resource: string; used: string; quota: string | null }[];
  /** The Jobs of this namespace that hold quota in the same queue. */
  holders: { name: string; usage: Record<string, string> }[];
};

export function queueUsageOf(
  local: LocalQueue,
  cluster: ClusterQueue | undefined,
  workloads: readonly Workload[],
): QueueUsage {
  const quotas = (cluster?.spec?.resourceGroups ?? []).flatMap(({ flavors }) => flavors ?? []);
  const reserved: FlavorUsage[] = (cluster ?? local).status?.flavorsReservation ?? [];
  const isHolder = (workload: Workload): boolean =>
    hasQuota(workload) &&
    !isFinished(workload) &&
    workload.status?.admission?.clusterQueue === local.spec?.clusterQueue;
  return {
    resources: reserved.flatMap(({ name: flavor = '', resources }) =>
      (resources ?? []).map(({ name: resource = '', total }) => {
        const quota = quotas
          .find(({ name }) => name === flavor)
          ?.resources?.find(({ name }) => name === resource)?.nominalQuota;
        return { flavor, resource, used: String(total ?? 0), quota: quota === undefined ? null : String(quota) };
      }),
    ),
    holders: workloads.filter(isHolder).map((workload) => ({
      name: workload.metadata?.ownerReferences?.[0]?.name ?? nameOf(workload),
      usage: reservedBy(workload),
    })),
  };
}

/** A parent has a pod set for each of its groups. */
function reservedBy({ status }: Workload): Record<string, string> {
  const totals = new Map<string, string>();
  for (const { resourceUsage = {} } of status?.admission?.podSetAssignments ?? []) {
    for (const [resource, quantity] of Object.entries(resourceUsage)) {
      const earlier = totals.get(resource);
      const sum = (quantityValue(earlier ?? 0) ?? 0) + (quantityValue(quantity) ?? 0);
      totals.set(resource, earlier === undefined ? quantity : formatQuantity(resource, sum));
    }
  }
  return Object.fromEntries(totals);
}
