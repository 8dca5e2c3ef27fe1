import { resourceRefOf, resourceOf, type Cluster } from '../cluster/cluster.ts';
import { companionDifference } from '../manifest/companions.ts';
import type { Plan } from '../manifest/plan.ts';
import { nameOf, namespaceOf } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { queueNameOf } from '../objects/kueue.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import { createOnce, dryRunCreate, unlessForbidden } from './create.ts';
import { nameTaken } from './names.ts';

const DEFAULT_QUEUE_WARNING =
  'warning: Kueue puts this Job in the LocalQueue "default", where a preemption runs it again despite --no-rerun';

/** Refuses a LocalQueue that is known not to exist. Resolves to notices. */
export async function checkQueues(
  cluster: Cluster,
  plan: Plan,
  noRerun: boolean,
  signal: AbortSignal,
): Promise<string[]> {
  const queued = plan.jobs.map(({ job }) => job).filter((job) => noRerun || queueNameOf(job));
  const notices = [];
  for (const job of new Map(queued.map((each) => [`${namespaceOf(each)}/${queueNameOf(each)}`, each])).values()) {
    const [namespace, name = ''] = [namespaceOf(job), queueNameOf(job)];
    const listing = await cluster
      .list({ resource: 'localqueues', namespace }, signal, 'briefly')
      .catch(() => undefined);
    const names = listing?.items.map(nameOf);
    if (noRerun && names?.includes('default')) notices.push(DEFAULT_QUEUE_WARNING);
    if (noRerun) continue;
    if (names && !names.includes(name)) throw queueNotFound(name, namespace, names);
    if (names || (await cluster.kueueVersion(signal).catch(() => 'unknown')) !== undefined) continue;
    if (job.spec?.suspend) {
      throw new UserError(`queue "${name}" does not exist: this cluster has no Kueue`, {
        nextStep: 'Submit it without a queue, or check --context.',
      });
    }
    notices.push(`this cluster has no Kueue, so the label for queue "${name}" has no effect`);
  }
  return notices;
}

/**
 * Creates the ConfigMaps, Secrets and so on that came with the Jobs, once it is clear that none is refused. Resolves
 * to those that are new.
 */
export async function createCompanions(
  cluster: Cluster,
  plan: Plan,
  reattach: boolean,
  signal: AbortSignal,
): Promise<Manifest[]> {
  const absent = [];
  for (const companion of plan.companions) if (await isAbsent(cluster, companion, signal)) absent.push(companion);
  const [only, another] = plan.jobs;
  if (absent.length > 0 && only && !another && !(await dryRunCreate(cluster, only.job, signal)) && !reattach)
    throw nameTaken(only.job, { reattach });
  const created: Manifest[] = [];
  try {
    for (const companion of absent) {
      const { kind, object } = await createOnce(cluster, companion, signal);
      if (kind === 'created') created.push(object);
      else checkEqual(companion, object);
    }
    return created;
  } catch (error) {
    await removeCompanions(cluster, created);
    throw error;
  }
}

export async function removeCompanions(cluster: Cluster, created: readonly Manifest[]): Promise<void> {
  const signal = cluster.clock.timeout(5000);
  await Promise.allSettled(created.map((object) => cluster.delete(resourceOf(object.kind ?? ''), object, signal)));
}

/** Rejects where the server would refuse the companion, or has a different one of its name. */
export async function isAbsent(cluster: Cluster, companion: Manifest, signal: AbortSignal): Promise<boolean> {
  const existing = await cluster
    .get<Manifest>(resourceRefOf(resourceOf(companion.kind ?? ''), companion), signal)
    .catch(unlessForbidden);
  if (!existing && (await dryRunCreate(cluster, companion, signal))) return true;
  checkEqual(companion, existing ?? undefined);
  return false;
}

function checkEqual(planned: Manifest, existing: Manifest | undefined): void {
  const difference = existing
    ? companionDifference(planned, existing)
    : `you may not get ${resourceOf(planned.kind ?? '')} to compare it`;
  if (difference === undefined) return;
  throw new UserError(
    `${planned.kind} "${nameOf(planned)}" already exists, and kjob overwrites nothing: ${difference}`,
    {
      nextStep: 'Rename it, take it out of the file, or update it with kubectl apply.',
    },
  );
}

function queueNotFound(name: string, namespace: string, existing: string[]): UserError {
  return new UserError(`LocalQueue "${name}" does not exist in namespace ${namespace}`, {
    nextStep:
      existing.length > 0
        ? `Its queues are: ${listed(existing, 20)}.`
        : "It has none; check -n, or ask the cluster's administrator.",
  });
}
