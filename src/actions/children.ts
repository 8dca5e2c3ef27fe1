import type { Cluster } from '../cluster/cluster.ts';
import { listWorkloads } from '../cluster/kueue.ts';
import { readAncestors, type Ancestor } from '../kinds/ancestors.ts';
import { parentKindOf } from '../kinds/parent-kinds.ts';
import { typedNameOf, verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { isFinished, mayHaveWorkload, type Workload } from '../objects/kueue.ts';
import { ownerOf, queuedOwnerOf, type Owner } from '../objects/parent.ts';
import { ignoreError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';

export const ownerText = ({ kind, name }: Owner): string => typedNameOf({ kind, metadata: { name } });

/** Rejects for a Job that an owner suspends. That would undo the change, and resuming would pass its queue. */
export async function checkSuspendable(
  cluster: Cluster,
  job: Job,
  verb: 'suspend' | 'resume',
  signal: AbortSignal,
): Promise<void> {
  if (!queuedOwnerOf(job)) return;
  const ancestors = await readAncestors(cluster, job, signal);
  const parent = parentAmong(ancestors);
  if (parent) throw belongsToParent(job, parent.owner, verb);
  if (!mayHaveWorkload(job)) return;
  const workloadOf = async (uid = ''): Promise<Workload | undefined> => {
    const workloads = await listWorkloads(cluster, namespaceOf(job), uid, signal).catch(
      ignoreError('list workloads', signal),
    );
    return workloads?.find((workload) => !isFinished(workload));
  };
  const [own, ...others] = await Promise.all([uidOf(job), ...ancestors.map(({ owner }) => owner.uid)].map(workloadOf));
  const index = others.findLastIndex(Boolean);
  const [ancestor, workload] = [ancestors[index], others[index]];
  if (own || !ancestor || !workload) return;
  const patch = JSON.stringify({ spec: { active: verb === 'resume' } });
  throw new UserError(
    `cannot ${verb} ${typedNameOf(job)} on its own: Kueue queues it with ${ownerText(ancestor.owner)}`,
    {
      nextStep: `To ${verb} all of that: kubectl patch workload ${nameOf(workload)} -n ${namespaceOf(job)} --type=merge -p '${patch}'`,
    },
  );
}

/** The unfinished parent that would create this Job again, and so run its work a second time. */
export async function parentThatNeeds(cluster: Cluster, job: Job, signal: AbortSignal): Promise<Owner | undefined> {
  if (!parentKindOf(ownerOf(job) ?? {})) return undefined;
  const parent = parentAmong(await readAncestors(cluster, job, signal));
  // Where the parent cannot be read, the Job's own end is the best guess.
  const latest = parent?.object ?? job;
  return verdictOf(latest) || latest.metadata?.deletionTimestamp ? undefined : parent?.owner;
}

export async function checkDeletable(cluster: Cluster, job: Job, signal: AbortSignal): Promise<void> {
  const parent = await parentThatNeeds(cluster, job, signal);
  if (parent) throw belongsToParent(job, parent, 'delete');
}

export function belongsToParent(job: Job, parent: Owner, verb: string): UserError {
  return new UserError(`cannot ${verb} ${typedNameOf(job)} on its own: it belongs to ${ownerText(parent)}`, {
    nextStep: `To ${verb} all of that: kubectl kjob ${verb} ${ownerText(parent)} -n ${namespaceOf(job)}`,
  });
}

/** The topmost of a known kind that still exists. */
const parentAmong = (ancestors: readonly Ancestor[]): Ancestor | undefined =>
  ancestors.findLast(({ owner, object }) => parentKindOf(owner) && object !== undefined);
