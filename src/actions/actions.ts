import { resourceRefOf, type Cluster } from '../cluster/cluster.ts';
import { hasCode, explainApiError } from '../cluster/errors.ts';
import { listWorkloads } from '../cluster/kueue.ts';
import { verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { isFinished, mayHaveWorkload, queueNameOf, type Workload } from '../objects/kueue.ts';
import { UserError } from '../support/errors.ts';

/** Kueue makes the Workload a moment after the Job. */
const WORKLOAD_WAIT_MS = 5000;

/** Holds a Job, or lets it go on. Kueue would undo a change to the Job, so there it goes through the Workload. */
export async function setSuspended(
  cluster: Cluster,
  job: Job,
  suspend: boolean,
  signal: AbortSignal,
): Promise<'changed' | 'unchanged'> {
  const verb = suspend ? 'suspend' : 'resume';
  if (verdictOf(job)) {
    throw new UserError(`cannot ${verb} job/${nameOf(job)}: it has ended`, {
      nextStep: `Run it again with: kubectl kjob run --from job/${nameOf(job)} -n ${namespaceOf(job)}`,
    });
  }
  const workloads = await workloadsInCharge(cluster, job, signal);
  const toChange = workloads.filter((workload) => (workload.spec?.active ?? true) === suspend);
  for (const workload of toChange) await cluster.patchSpec('workloads', workload, { active: !suspend }, signal);
  if (workloads.length > 0) return toChange.length > 0 ? 'changed' : 'unchanged';
  if ((job.spec?.suspend ?? false) === suspend) return 'unchanged';
  await cluster.patchSpec('jobs', job, { suspend }, signal);
  return 'changed';
}

/** With `wait`, resolves only once the Job and its pods are gone. */
export async function deleteJob(
  cluster: Cluster,
  job: Job,
  signal: AbortSignal,
  { wait = false, dryRun = false } = {},
): Promise<void> {
  await cluster.delete('jobs', job, signal, { foreground: wait, dryRun });
  if (wait && !dryRun) await awaitGone(cluster, job, signal);
}

export async function awaitGone(cluster: Cluster, job: Job, signal: AbortSignal): Promise<void> {
  for (let pauseMs = 100; uidOf((await cluster.get<Job>(resourceRefOf('jobs', job), signal)) ?? {}) === uidOf(job);) {
    await cluster.clock.sleep((pauseMs = Math.min(2000, pauseMs * 1.5)), signal);
  }
}

async function workloadsInCharge(cluster: Cluster, job: Job, signal: AbortSignal): Promise<Workload[]> {
  const queue = queueNameOf(job);
  for (
    const until = cluster.clock.now() + WORKLOAD_WAIT_MS;
    mayHaveWorkload(job);
    await cluster.clock.sleep(250, signal)
  ) {
    try {
      const workloads = (await listWorkloads(cluster, job, signal)).filter((workload) => !isFinished(workload));
      // A running Job with a queue's label and no Workload is in a namespace that Kueue leaves alone.
      if (workloads.length > 0 || queue === undefined || !job.spec?.suspend) return workloads;
    } catch (error) {
      if (hasCode(error, 404) || (hasCode(error, 403) && queue === undefined)) break;
      throw explainApiError(error, { verb: 'list', resource: 'workloads', namespace: namespaceOf(job) });
    }
    if (cluster.clock.now() > until) {
      throw new UserError(`job/${nameOf(job)} waits for queue ${queue}, but Kueue has made no Workload for it`, {
        nextStep: `See why with: kubectl kjob status ${nameOf(job)} -n ${namespaceOf(job)}`,
      });
    }
  }
  return [];
}
