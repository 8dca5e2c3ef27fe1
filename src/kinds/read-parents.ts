import { jobRefOf, resourceOf, type Cluster, type Retry } from '../cluster/cluster.ts';
import { hasCode, rethrowExplained } from '../cluster/errors.ts';
import type { Job } from '../objects/kubernetes.ts';
import { trim } from '../objects/trim.ts';
import { noteIgnored } from '../support/debug.ts';
import type { ParentKind } from './parent-kind.ts';
import { PARENT_KINDS, parentKindOf, trimParent } from './parent-kinds.ts';

/** `skips` is for kinds that nobody asked for by name: one that is forbidden, or that fails in any way, has no parents. */
export type KindChoice = { kinds: readonly ParentKind[]; skips?: 'forbidden' | 'failing' };
export type ParentQuery = KindChoice & { namespace: string | undefined; labelSelector?: string };

export const ANY_KIND: KindChoice = { kinds: PARENT_KINDS, skips: 'failing' };
export const NO_KIND: KindChoice = { kinds: [] };

/** The batch Job or the parent that has this one's kind and name now. */
export async function readJob(
  cluster: Cluster,
  job: Job,
  signal: AbortSignal,
  retry?: Retry,
): Promise<Job | undefined> {
  const kind = parentKindOf(job);
  const raw = await cluster.get(jobRefOf(job), signal, retry);
  if (raw === undefined) return undefined;
  return kind ? trimParent(kind, raw) : trim('jobs', raw);
}

export function getParent(
  cluster: Cluster,
  { kind, apiVersion }: ParentKind,
  metadata: { namespace: string; name: string },
  signal: AbortSignal,
): Promise<Job | undefined> {
  const job = { kind, apiVersion, metadata };
  return readJob(cluster, job, signal).catch(rethrowExplained({ ...jobRefOf(job), verb: 'get' }));
}

/** A kind that the cluster lacks has no parents. The requests go out together, so asking first would only be slower. */
export async function listParents(cluster: Cluster, query: ParentQuery, signal: AbortSignal): Promise<Job[]> {
  const { kinds, namespace, labelSelector, skips } = query;
  const listKind = async (kind: ParentKind): Promise<Job[]> => {
    const ref = { resource: resourceOf(kind.kind), apiVersion: kind.apiVersion, namespace, labelSelector };
    try {
      return (
        await cluster.listAs(
          (raw) => trimParent(kind, raw),
          ref,
          signal,
          skips === 'failing' ? 'never' : 'persistently',
        )
      ).items;
    } catch (error) {
      signal.throwIfAborted();
      const isSkipped = skips === 'failing' || hasCode(error, 404) || (skips === 'forbidden' && hasCode(error, 403));
      if (!isSkipped) rethrowExplained({ ...ref, verb: 'list' })(error);
      return noteIgnored(`list ${ref.resource}`, error) ?? [];
    }
  };
  return (await Promise.all(kinds.map(listKind))).flat();
}

/** Those that the cluster has. Any user may ask that. */
export async function servedKinds(
  cluster: Cluster,
  kinds: readonly ParentKind[],
  signal: AbortSignal,
): Promise<ParentKind[]> {
  const isServed = async ({ kind, apiVersion }: ParentKind): Promise<boolean> => {
    const request = { path: `/apis/${apiVersion}`, signal };
    const found = await cluster.client
      .retry(() => cluster.client.json<{ resources?: { kind?: string }[] }>(request), signal)
      .catch((error: unknown) => (hasCode(error, 403, 404) ? undefined : Promise.reject(error as Error)));
    return found?.resources?.some((resource) => resource.kind === kind) ?? false;
  };
  const served = await Promise.all(kinds.map(isServed));
  return kinds.filter((_, index) => served[index]);
}
