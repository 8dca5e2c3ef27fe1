import type { Cluster } from '../cluster/cluster.ts';
import { nullIfForbidden, rethrowExplained } from '../cluster/errors.ts';
import { whoAmI } from '../cluster/identity.ts';
import type { Target } from '../kinds/kind.ts';
import type { NamespaceReader, TargetName } from '../kinds/name-form.ts';
import { ANY_KIND, getParent, listParents, type ParentQuery } from '../kinds/read-parents.ts';
import { pointIndexOf, sweepKind } from '../kinds/sweep.ts';
import { byCreation, nameOf, timeOf, type Job } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { Semaphore } from '../support/semaphore.ts';

/** From this many names on, one list is cheaper than a GET for each. */
const MIN_NAMES_FOR_LIST = 100;
const MAX_PARALLEL_GETS = 16;

/** What each name stands for, in the order given. With `ignoreNotFound`, undefined for one that stands for nothing. */
export async function findTargets(
  cluster: Cluster,
  namespace: string,
  names: readonly TargetName[],
  signal: AbortSignal,
  { ignoreNotFound = false, kubeconfigUser }: { ignoreNotFound?: boolean; kubeconfigUser?: string } = {},
): Promise<(Target | undefined)[]> {
  const all =
    names.length >= MIN_NAMES_FOR_LIST
      ? await cluster.list({ resource: 'jobs', namespace }, signal).catch(nullIfForbidden)
      : null;
  const reader = namespaceReader(cluster, namespace, signal, { known: all?.items, kubeconfigUser });
  const find = async ({ form, name }: TargetName): Promise<Target | undefined> => {
    const target = await form.find(name, reader);
    if (target || ignoreNotFound) return target;
    throw await form.notFound(name, reader);
  };
  return Promise.all(names.map(find));
}

/** The Jobs that the target has now. */
export function findJobsAgain(cluster: Cluster, target: Target, signal: AbortSignal): Promise<Job[]> {
  return target.kind.findJobs(target.name, namespaceReader(cluster, target.namespace, signal));
}

/** Oldest first. Points of a sweep that were created in the same second are in the order of their indexes. */
export async function listJobs(
  cluster: Cluster,
  namespace: string | undefined,
  labelSelector: string | undefined,
  signal: AbortSignal,
): Promise<Job[]> {
  const { items } = await cluster
    .list({ resource: 'jobs', namespace, labelSelector }, signal)
    .catch(rethrowExplained({ verb: 'list', resource: 'jobs', namespace }));
  const batchOf = (job: Job): string => `${job.metadata?.creationTimestamp} ${sweepKind.nameFor(job)}`;
  return items.sort((a, b) => (batchOf(a) === batchOf(b) && pointIndexOf(a) - pointIndexOf(b)) || byCreation(a, b));
}

/** The same, with the parents of these kinds among them. Each comes before its own Jobs. */
export async function listWithParents(cluster: Cluster, query: ParentQuery, signal: AbortSignal): Promise<Job[]> {
  const [jobs, parents] = await Promise.all([
    listJobs(cluster, query.namespace, query.labelSelector, signal),
    listParents(cluster, query, signal),
  ]);
  if (parents.length === 0) return jobs;
  const createdAt = (job: Job): number => timeOf(job.metadata?.creationTimestamp) ?? 0;
  return [...parents, ...jobs].sort((a, b) => createdAt(a) - createdAt(b));
}

export function namespaceReader(
  cluster: Cluster,
  namespace: string,
  signal: AbortSignal,
  { known, kubeconfigUser }: { known?: Job[]; kubeconfigUser?: string } = {},
): NamespaceReader {
  let all = known && Promise.resolve(known);
  let user: Promise<string | undefined> | undefined;
  const byName = new Map(known?.map((job) => [nameOf(job), job]));
  const gets = new Semaphore(MAX_PARALLEL_GETS);
  return {
    namespace,
    currentUser: () => (user ??= whoAmI(cluster, signal).then((name) => name ?? kubeconfigUser)),
    listAll: () => (all ??= listJobs(cluster, namespace, undefined, signal)),
    listParents: () => listParents(cluster, { ...ANY_KIND, namespace }, signal),
    getParent: (kind, name) => gets.run(() => getParent(cluster, kind, { namespace, name }, signal)),
    getObject: (resource, name) => cluster.get<Manifest>({ resource, namespace, name }, signal).catch(nullIfForbidden),
    get: async (name) =>
      byName.get(name) ??
      gets
        .run(() => cluster.read({ resource: 'jobs', namespace, name }, signal))
        .catch(rethrowExplained({ verb: 'get', resource: 'jobs', namespace, name })),
    list: async (labelSelector) =>
      (await cluster.list({ resource: 'jobs', namespace, labelSelector }, signal).catch(nullIfForbidden))?.items,
  };
}
