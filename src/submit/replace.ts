import { deleteJob, waitUntilDeleted } from '../actions/delete.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { typedNameOf } from '../objects/job.ts';
import { namespaceOf, type Job } from '../objects/kubernetes.ts';
import { AbortScope } from '../support/abort.ts';
import { Semaphore } from '../support/semaphore.ts';
import { WaitStopped } from '../wait/errors.ts';
import { dryRunCreate } from './create.ts';
import type { TakenNameOptions } from './existing.ts';
import { holderText, type NameHolder } from './name-errors.ts';
import { jobNameTaken } from './names.ts';
import { findTakenName, ownedNameTaken } from './owned.ts';

const MAX_PARALLEL_REQUESTS = 16;

export type ReplaceOptions = {
  names: TakenNameOptions;
  signal: AbortSignal;
  /** Gets what is replaced, and what that waits for. */
  onNotice?: (message: string) => void;
};

/** `--replace`: deletes the old Jobs, once dry runs show that the server takes all the new ones. */
export async function deleteReplaced(
  cluster: Cluster,
  replaced: readonly NameHolder[],
  planned: readonly PlannedJob[],
  options: ReplaceOptions,
): Promise<void> {
  if (replaced.length === 0) return;
  const { signal, onNotice } = options;
  const old = jobsOfHolders(replaced);
  const freed = new Set(old.map(keyOf));
  await forEachInParallel(planned, signal, async (each, until) => {
    const isFree = await checkAccepted(cluster, each, until);
    if (!isFree && !freed.has(keyOf(each.job))) throw await jobNameTaken(cluster, each, options.names, until);
  });
  for (const holder of replaced) onNotice?.(`replacing ${holderText(holder)}`);
  for (const job of old) await deleteJob(cluster, job, signal, { foreground: true });
  for (const job of old) await waitUntilGone(cluster, job, options);
}

export const jobsOfHolders = (holders: readonly NameHolder[]): Job[] =>
  holders.flatMap(({ jobs }) => jobs.map(({ job }) => job));

export const keyOf = (job: Job): string => `${namespaceOf(job)}/${typedNameOf(job)}`;

/**
 * Rejects if the server would refuse the Job or what it owns. It checks permissions and admission before the name, so
 * this works while the old Job exists. Resolves to whether the Job's name is free.
 */
export async function checkAccepted(cluster: Cluster, planned: PlannedJob, signal: AbortSignal): Promise<boolean> {
  const stored = await dryRunCreate(cluster, planned.job, signal);
  const taken = await findTakenName(cluster, planned.owned, signal);
  if (taken && !taken.mayBeFreed) throw ownedNameTaken(taken.object);
  return stored !== undefined;
}

/** `--quiet` hides the notices, so the error of a `--timeout` repeats the last. */
export async function waitUntilGone(cluster: Cluster, job: Job, { signal, onNotice }: ReplaceOptions): Promise<void> {
  let lastNotice: string | undefined;
  await waitUntilDeleted(cluster, job, signal, (message) => {
    lastNotice = message;
    onNotice?.(message);
  }).catch((error: unknown) => {
    if (!(error instanceof WaitStopped) || lastNotice === undefined) throw error;
    throw new WaitStopped({ ...error.giveUp, message: `${error.message} while ${lastNotice}` });
  });
}

/** The first failure stops the others. */
async function forEachInParallel<Item>(
  items: readonly Item[],
  signal: AbortSignal,
  action: (item: Item, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const scope = new AbortScope(signal);
  const limiter = new Semaphore(MAX_PARALLEL_REQUESTS);
  const runOne = async (item: Item): Promise<void> => {
    scope.signal.throwIfAborted();
    await action(item, scope.signal);
  };
  await Promise.all(items.map((item) => limiter.run(() => runOne(item)))).finally(() => scope.close());
}
