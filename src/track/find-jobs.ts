import type { Cluster } from '../cluster/cluster.ts';
import { explainApiError, rethrowExplained } from '../cluster/errors.ts';
import { pointOf } from '../objects/job.ts';
import { byCreation, nameOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { MOST_POINTS } from '../state/sweep.ts';
import { Semaphore } from '../support/semaphore.ts';
import { UserError } from '../support/errors.ts';
import { unlessForbidden } from '../submit/create.ts';

/** From this many names on, one list is cheaper than a call for each. */
const MANY_NAMES = 20;

/** The Jobs with these names, in the order given. A name that no Job has may be a sweep's, and stands for its points. */
export async function findJobs(
  cluster: Cluster,
  namespace: string,
  names: readonly string[],
  signal: AbortSignal,
  { ignoreNotFound = false } = {},
): Promise<Job[]> {
  const all =
    names.length >= MANY_NAMES
      ? await cluster.list({ resource: 'jobs', namespace }, signal).catch(unlessForbidden)
      : null;
  const listed = all && new Map(all.items.map((job) => [nameOf(job), job]));
  const places = new Semaphore(16);
  const get = (name: string): Promise<Job | undefined> =>
    places
      .run(() => cluster.read({ resource: 'jobs', namespace, name }, signal))
      .catch(rethrowExplained({ verb: 'get', resource: 'jobs', namespace, name }));
  const find = async (name: string): Promise<Job[]> => {
    const job = listed?.get(name) ?? (await get(name));
    const jobs = job ? [job] : await findSweep(cluster, namespace, name, get, signal);
    if (jobs.length > 0 || ignoreNotFound) return jobs;
    throw new UserError(`there is no Job or sweep named "${name}" in namespace ${namespace}`, {
      nextStep: `See those that exist with: kubectl kjob list -n ${namespace}`,
    });
  };
  const found = (await Promise.all(names.map(find))).flat();
  return [...new Map(found.map((job) => [uidOf(job), job])).values()];
}

/** Oldest first. */
export async function listJobs(
  cluster: Cluster,
  namespace: string | undefined,
  labelSelector: string | undefined,
  signal: AbortSignal,
): Promise<Job[]> {
  try {
    const { items } = await cluster.list({ resource: 'jobs', namespace, labelSelector }, signal);
    const place = (job: Job): string => `${job.metadata?.creationTimestamp} ${job.metadata?.labels?.[MARK.sweep]}`;
    return items.sort((a, b) => (place(a) === place(b) && pointIndex(a) - pointIndex(b)) || byCreation(a, b));
  } catch (error) {
    throw explainApiError(error, { verb: 'list', resource: 'jobs', namespace });
  }
}

async function findSweep(
  cluster: Cluster,
  namespace: string,
  name: string,
  get: (name: string) => Promise<Job | undefined>,
  signal: AbortSignal,
): Promise<Job[]> {
  // A label's value has at most 63 characters.
  if (name.length > 63) return [];
  const labelSelector = `${MARK.sweep}=${name}`;
  const listing = await cluster.list({ resource: 'jobs', namespace, labelSelector }, signal).catch(unlessForbidden);
  if (listing) return listing.items.sort((a, b) => pointIndex(a) - pointIndex(b));
  const first = await get(`${name}-0`).catch(() => undefined);
  const size = first?.metadata?.labels?.[MARK.sweep] === name ? (pointOf(first)?.size ?? 0) : 0;
  const points = await Promise.all(
    Array.from({ length: Math.min(size, MOST_POINTS) }, (_, index) => get(`${name}-${index}`)),
  );
  return points.filter((job) => job !== undefined);
}

const pointIndex = (job: Job): number => pointOf(job)?.index ?? 0;
