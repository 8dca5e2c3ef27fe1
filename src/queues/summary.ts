import { condition, nameOf, namespaceOf } from '../objects/kubernetes.ts';
import { hasQuota, isFinished, type Workload } from '../objects/kueue.ts';
import { quantityValue } from '../objects/quantity.ts';
import { formatQuantity } from '../state/flavor-text.ts';
import { groupBy } from '../support/group-by.ts';
import { CohortTree, reservedIn } from './cohort-tree.ts';
import {
  cohortOf,
  findResource,
  isStopped,
  quotasOf,
  usageOf,
  type ClusterQueueObject,
  type CohortObject,
  type FlavorResource,
  type LocalQueueObject,
} from './objects.ts';

/** What could be read. Each optional part is absent where it could not. */
export type QueueObjects = {
  localQueues: LocalQueueObject[];
  /** Every ClusterQueue if `cohorts` is present; otherwise any number of them. */
  clusterQueues: ClusterQueueObject[];
  cohorts?: CohortObject[];
  workloads?: Workload[];
};

/** Quantities, or null where unknown. `used` is the LocalQueue's, and the others are the ClusterQueue's. */
export type ResourceSummary = FlavorResource & {
  used: string | null;
  quota: string | null;
  /** The quota less what all namespaces hold, and never below 0. */
  free: string | null;
  /** The part of `free` that other queues of the cohort have borrowed. */
  lent: string | null;
  /** What it holds beyond its quota. */
  borrowed: string | null;
  /** What it could get now beyond `free`. */
  borrowable: string | null;
  /** Null also where there is no limit. */
  borrowingLimit: string | null;
  lendingLimit: string | null;
};

export type QuotaHolder = { kind: string; name: string; resources: (FlavorResource & { used: string })[] };

export type QueueSummary = {
  name: string;
  namespace: string;
  clusterQueue: string | null;
  cohort: string | null;
  state: 'active' | 'stopped' | 'inactive' | null;
  /** Why it admits nothing. */
  message: string | null;
  pending: number | null;
  admitted: number | null;
  resources: ResourceSummary[];
  holders: QuotaHolder[] | null;
};

export function summarizeQueues({ localQueues, clusterQueues, cohorts, workloads }: QueueObjects): QueueSummary[] {
  const byName = new Map(clusterQueues.map((queue) => [nameOf(queue), queue]));
  const tree = cohorts && new CohortTree(clusterQueues, cohorts);
  const unfinished = workloads?.filter((workload) => !isFinished(workload));
  const byQueue = unfinished && groupBy(unfinished, (one) => `${namespaceOf(one)}/${one.spec?.queueName}`);
  return localQueues.map((local) => {
    const clusterQueue = byName.get(local.spec?.clusterQueue ?? '');
    const own = byQueue && (byQueue.get(`${namespaceOf(local)}/${nameOf(local)}`) ?? []);
    const resources = clusterQueue ? quotasOf(clusterQueue) : (usageOf(local) ?? []);
    return {
      name: nameOf(local),
      namespace: namespaceOf(local),
      clusterQueue: local.spec?.clusterQueue ?? null,
      cohort: cohortOf(clusterQueue ?? {}) ?? null,
      ...stateOf(local, clusterQueue),
      // Kueue writes 0 for a stopped LocalQueue, however many wait in it.
      pending: (isStopped(local) ? own?.filter(isPending).length : local.status?.pendingWorkloads) ?? null,
      admitted: local.status?.admittedWorkloads ?? null,
      resources: resources.map(({ flavor, name }) => summarizeResource({ flavor, name }, local, clusterQueue, tree)),
      holders: own?.filter(hasQuota).map(holderOf) ?? null,
    };
  });
}

const isPending = (workload: Workload): boolean => !hasQuota(workload) && workload.spec?.active !== false;

function stateOf(
  local: LocalQueueObject,
  clusterQueue: ClusterQueueObject | undefined,
): Pick<QueueSummary, 'state' | 'message'> {
  const subject = `ClusterQueue ${local.spec?.clusterQueue}`;
  if (isStopped(local)) return { state: 'stopped', message: 'the LocalQueue is stopped' };
  if (clusterQueue && isStopped(clusterQueue)) return { state: 'stopped', message: `${subject} is stopped` };
  const active = condition(local, 'Active');
  if (active?.status !== 'False') return { state: active?.status === 'True' ? 'active' : null, message: null };
  if (active.reason === 'ClusterQueueDoesNotExist') return { state: 'inactive', message: `${subject} does not exist` };
  const cause = condition(clusterQueue, 'Active');
  const why = cause?.status === 'False' ? cause.message?.replace(/^Can't admit new workloads[:;] |\.$/g, '') : '';
  return { state: 'inactive', message: why ? `${subject}: ${why}` : `${subject} is inactive` };
}

function summarizeResource(
  resource: FlavorResource,
  local: LocalQueueObject,
  clusterQueue: ClusterQueueObject | undefined,
  tree: CohortTree | undefined,
): ResourceSummary {
  const limits = clusterQueue && findResource(quotasOf(clusterQueue), resource);
  const usage = findResource(usageOf(local), resource);
  const quota = quantityValue(limits?.nominalQuota ?? '') ?? NaN;
  const reserved = (clusterQueue && reservedIn(clusterQueue, resource)) ?? NaN;
  const free = Math.max(0, quota - reserved);
  const available = clusterQueue && cohortOf(clusterQueue) ? (tree?.available(clusterQueue, resource) ?? NaN) : free;
  const amount = (value: number): string | null =>
    Number.isNaN(value) ? null : formatQuantity(resource.name, Math.max(0, value));
  return {
    ...resource,
    used: usage ? (usage.total ?? '0') : null,
    quota: limits?.nominalQuota ?? null,
    free: amount(free),
    lent: amount(free - available),
    borrowed: amount(reserved - quota),
    borrowable: amount(available - free),
    borrowingLimit: limits?.borrowingLimit ?? null,
    lendingLimit: limits?.lendingLimit ?? null,
  };
}

function holderOf(workload: Workload): QuotaHolder {
  const owner = workload.metadata?.ownerReferences?.[0];
  const shares = (workload.status?.admission?.podSetAssignments ?? []).flatMap(({ flavors, resourceUsage }) =>
    Object.entries(resourceUsage ?? {}).map(([name, used]) => ({ flavor: flavors?.[name] ?? '', name, used })),
  );
  const resources = [...groupBy(shares, ({ flavor, name }) => `${flavor} ${name}`).values()].flatMap((same) => {
    const total = same.reduce((sum, { used }) => sum + (quantityValue(used) ?? 0), 0);
    return same.slice(0, 1).map(({ flavor, name }) => ({ flavor, name, used: formatQuantity(name, total) }));
  });
  return { kind: owner?.kind ?? 'Workload', name: owner?.name ?? nameOf(workload), resources };
}
