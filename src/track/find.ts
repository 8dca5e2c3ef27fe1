import type { Cluster } from '../cluster/cluster.ts';
import { nullIfForbidden, rethrowExplained } from '../cluster/errors.ts';
import type { JobReader, Target } from '../kinds/kind.ts';
import { KINDS } from '../kinds/kinds.ts';
import { pointIndexOf, sweepKind } from '../kinds/sweep.ts';
import { byCreation, nameOf, type Job } from '../objects/kubernetes.ts';
import { UserError } from '../support/errors.ts';
import { Semaphore } from '../support/semaphore.ts';

/** From this many names on, one list is cheaper than a GET for each. */
const MIN_NAMES_FOR_LIST = 20;
const MAX_PARALLEL_GETS = 16;

/** What the names stand for, in the order given. */
export async function findTargets(
  cluster: Cluster,
  namespace: string,
  names: readonly string[],
  signal: AbortSignal,
  { ignoreNotFound = false } = {},
): Promise<Target[]> {
  const all =
    names.length >= MIN_NAMES_FOR_LIST
      ? await cluster.list({ resource: 'jobs', namespace }, signal).catch(nullIfForbidden)
      : null;
  const reader = jobReader(cluster, namespace, signal, all?.items);
  const find = async (name: string): Promise<Target[]> => {
    for (const kind of KINDS) {
      const jobs = await kind.findJobs(name, reader);
      if (jobs.length > 0) return [{ kind, namespace, name, jobs }];
    }
    if (ignoreNotFound) return [];
    throw notFound(name, namespace);
  };
  return (await Promise.all([...new Set(names)].map(find))).flat();
}

export async function findTarget(
  cluster: Cluster,
  namespace: string,
  name: string,
  signal: AbortSignal,
): Promise<Target> {
  const [target] = await findTargets(cluster, namespace, [name], signal, { ignoreNotFound: true });
  if (!target) throw notFound(name, namespace);
  return target;
}

/** The Jobs that the target has now. */
export function findJobsAgain(cluster: Cluster, target: Target, signal: AbortSignal): Promise<Job[]> {
  return target.kind.findJobs(target.name, jobReader(cluster, target.namespace, signal));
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

function jobReader(cluster: Cluster, namespace: string, signal: AbortSignal, known: readonly Job[] = []): JobReader {
  const byName = new Map(known.map((job) => [nameOf(job), job]));
  const gets = new Semaphore(MAX_PARALLEL_GETS);
  return {
    get: async (name) =>
      byName.get(name) ??
      gets
        .run(() => cluster.read({ resource: 'jobs', namespace, name }, signal))
        .catch(rethrowExplained({ verb: 'get', resource: 'jobs', namespace, name })),
    list: async (labelSelector) =>
      (await cluster.list({ resource: 'jobs', namespace, labelSelector }, signal).catch(nullIfForbidden))?.items,
  };
}

function notFound(name: string, namespace: string): UserError {
  const nouns = KINDS.map(({ noun }) => noun).join(' or ');
  return new UserError(`there is no ${nouns} named "${name}" in namespace ${namespace}`, {
    nextStep: `See those that exist with: kubectl kjob list -n ${namespace}`,
  });
}
