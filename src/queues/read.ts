import type { Cluster, ListQuery } from '../cluster/cluster.ts';
import { hasCode, rethrowExplained } from '../cluster/errors.ts';
import { nameOf } from '../objects/kubernetes.ts';
import type { Workload } from '../objects/kueue.ts';
import type { Shape } from '../objects/shape.ts';
import { trim } from '../objects/trim.ts';
import { noteIgnored } from '../support/debug.ts';
import { Semaphore } from '../support/semaphore.ts';
import {
  clusterQueueShape,
  cohortOf,
  cohortShape,
  isStopped,
  localQueueShape,
  priorityClassShape,
  type ClusterQueueObject,
  type CohortObject,
} from './objects.ts';
import { summarizeQueues, type QueueSummary } from './summary.ts';

const MAX_CONCURRENT_GETS = 16;
/** Kueue served Cohorts only in this version until 0.13. */
const FIRST_COHORT_API = 'kueue.x-k8s.io/v1alpha1';

export type QueueQuery = {
  /** Undefined for every namespace. */
  namespace: string | undefined;
  /** Only these LocalQueues. Empty or absent for all. */
  names?: readonly string[];
  /** Also reads who holds the quota, and the priority classes. */
  withDetails?: boolean;
};

/** A read that failed, such as `get clusterqueues`, and left something unknown. */
export type FailedRead = { permission: QueuePermission; isForbidden: boolean };

export type QueuePermission =
  'get clusterqueues' | 'list clusterqueues' | 'list cohorts' | 'list workloads' | 'list workloadpriorityclasses';

export type QueueListing = {
  items: QueueSummary[];
  /** Highest first. */
  priorityClasses: { name: string; value: number | null }[] | null;
  /** The names of all the LocalQueues, whatever `names` chose. */
  allNames: string[];
  failedReads: FailedRead[];
};

/** Undefined on a cluster without Kueue. Only the LocalQueues must be readable. */
export async function readQueues(
  cluster: Cluster,
  { namespace, names = [], withDetails = false }: QueueQuery,
  signal: AbortSignal,
): Promise<QueueListing | undefined> {
  const explained = rethrowExplained({ verb: 'list', resource: 'localqueues', namespace });
  if (!(await cluster.client.retry(() => cluster.kueueVersion(signal), signal).catch(explained))) return undefined;
  const reader = new OptionalReader(cluster, signal);
  const [{ items: all }, listedQueues, classes] = await Promise.all([
    cluster
      .listAs((raw) => localQueueShape(raw) ?? {}, { resource: 'localqueues', namespace }, signal, 'persistently')
      .catch(explained),
    reader.attempt('list clusterqueues', () => reader.list(clusterQueueShape, 'clusterqueues')),
    withDetails
      ? reader.attempt('list workloadpriorityclasses', () => reader.list(priorityClassShape, 'workloadpriorityclasses'))
      : undefined,
  ]);
  const localQueues = all.filter((queue) => names.length === 0 || names.includes(nameOf(queue)));
  const wanted = new Set(localQueues.flatMap(({ spec }) => spec?.clusterQueue ?? []));
  const isInCohort = (queues: readonly ClusterQueueObject[]): boolean =>
    queues.some((queue) => wanted.has(nameOf(queue)) && cohortOf(queue));
  const needsWorkloads = localQueues.some((queue) => withDetails || isStopped(queue));
  const [clusterQueues, cohorts, workloads] = await Promise.all([
    listedQueues ?? reader.getClusterQueues([...wanted]),
    listedQueues && isInCohort(listedQueues) ? reader.attempt('list cohorts', () => reader.listCohorts()) : undefined,
    needsWorkloads ? reader.attempt('list workloads', () => reader.listWorkloads(namespace)) : undefined,
  ]);
  const priorityClasses = classes?.map((one) => ({ name: nameOf(one), value: one.value ?? null }));
  return {
    items: summarizeQueues({ localQueues, clusterQueues, cohorts, workloads }),
    priorityClasses: priorityClasses?.toSorted((a, b) => (b.value ?? 0) - (a.value ?? 0)) ?? null,
    allNames: all.map(nameOf),
    // Outside a cohort, `get` gives all that `list` would.
    failedReads: reader.failures.filter(
      ({ permission }) => permission !== 'list clusterqueues' || isInCohort(clusterQueues),
    ),
  };
}

/** The reads that can be done without. It records those that fail. */
class OptionalReader {
  readonly #cluster: Cluster;
  readonly #signal: AbortSignal;
  readonly #failures = new Map<QueuePermission, FailedRead>();

  constructor(cluster: Cluster, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#signal = signal;
  }

  get failures(): FailedRead[] {
    return [...this.#failures.values()];
  }

  async attempt<T>(permission: QueuePermission, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      this.#signal.throwIfAborted();
      this.#failures.set(permission, { permission, isForbidden: hasCode(error, 403) });
      return noteIgnored(permission, error);
    }
  }

  async list<T>(shape: Shape<T>, resource: string, scope: Partial<ListQuery> = {}): Promise<T[]> {
    const ref = { resource, namespace: undefined, ...scope };
    return (await this.#cluster.listAs(shape, ref, this.#signal, 'briefly')).items.flatMap((item) => item ?? []);
  }

  listWorkloads(namespace: string | undefined): Promise<Workload[]> {
    return this.list((raw) => trim('workloads', raw), 'workloads', { namespace });
  }

  listCohorts(): Promise<CohortObject[]> {
    return this.list(cohortShape, 'cohorts').catch((error: unknown) => {
      if (!hasCode(error, 404)) throw error;
      return this.list(cohortShape, 'cohorts', { apiVersion: FIRST_COHORT_API });
    });
  }

  /** A ClusterRole may name the ClusterQueues that it allows, so each is tried. */
  async getClusterQueues(names: readonly string[]): Promise<ClusterQueueObject[]> {
    const gets = new Semaphore(MAX_CONCURRENT_GETS);
    const get = (name: string): Promise<unknown> =>
      this.#cluster.get({ resource: 'clusterqueues', namespace: undefined, name }, this.#signal, 'briefly');
    const found = await Promise.all(
      names.map((name) => gets.run(() => this.attempt('get clusterqueues', () => get(name)))),
    );
    return found.flatMap((raw) => clusterQueueShape(raw) ?? []);
  }
}
