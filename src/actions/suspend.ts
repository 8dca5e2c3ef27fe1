import { jobRefOf, type Cluster } from '../cluster/cluster.ts';
import { explainApiError, hasCode } from '../cluster/errors.ts';
import { listWorkloads } from '../cluster/kueue.ts';
import { argumentOf, typedNameOf, verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { isFinished, mayHaveWorkload, queueNameOf, type Workload } from '../objects/kueue.ts';
import { noteIgnored } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { checkSuspendable } from './children.ts';

/** Kueue creates the Workload a moment after the Job. */
const WORKLOAD_TIMEOUT_MS = 5000;
const POLL_MS = 250;

/** Suspends or resumes a Job. Kueue would undo a change to the Job itself, so there it patches the Workload. */
export async function setSuspended(
  cluster: Cluster,
  job: Job,
  suspend: boolean,
  signal: AbortSignal,
): Promise<'changed' | 'unchanged'> {
  await checkSuspendable(cluster, job, suspend ? 'suspend' : 'resume', signal);
  if (verdictOf(job)) {
    throw new UserError(`cannot ${suspend ? 'suspend' : 'resume'} ${typedNameOf(job)}: it has ended`, {
      nextStep: job.parent
        ? 'Run its manifest again, with --replace.'
        : `Run it again with: kubectl kjob run --from job/${nameOf(job)} -n ${namespaceOf(job)}`,
    });
  }
  const workloads = mayHaveWorkload(job) ? await unfinishedWorkloads(cluster, job, signal) : [];
  const toChange = workloads.filter((workload) => (workload.spec?.active ?? true) === suspend);
  for (const workload of toChange) await cluster.patchSpec('workloads', workload, { active: !suspend }, signal);
  if (workloads.length > 0) return toChange.length > 0 ? 'changed' : 'unchanged';
  if ((job.spec?.suspend ?? false) === suspend) return 'unchanged';
  if (suspend && job.parent?.whyNoSuspend) {
    throw new UserError(`cannot suspend ${typedNameOf(job)}: ${job.parent.whyNoSuspend}`, {
      nextStep: `To stop it for good: kubectl kjob delete ${argumentOf(job)} -n ${namespaceOf(job)}`,
    });
  }
  await cluster.patchSpec(jobRefOf(job).resource, job, { suspend }, signal);
  return 'changed';
}

async function unfinishedWorkloads(cluster: Cluster, job: Job, signal: AbortSignal): Promise<Workload[]> {
  const { clock } = cluster;
  const [queue, namespace] = [queueNameOf(job), namespaceOf(job)];
  for (const deadline = clock.now() + WORKLOAD_TIMEOUT_MS; ; await clock.sleep(POLL_MS, signal)) {
    try {
      const all = await listWorkloads(cluster, namespace, uidOf(job), signal);
      const workloads = all.filter((workload) => !isFinished(workload));
      // A running Job with a queue label and no Workload is in a namespace that Kueue does not manage.
      if (workloads.length > 0 || queue === undefined || !job.spec?.suspend) return workloads;
    } catch (error) {
      const isWithoutKueue = hasCode(error, 404) || (hasCode(error, 403) && queue === undefined);
      if (!isWithoutKueue) throw explainApiError(error, { verb: 'list', resource: 'workloads', namespace });
      noteIgnored('list workloads', error);
      return [];
    }
    if (clock.now() > deadline) {
      throw new UserError(`${typedNameOf(job)} waits for queue ${queue}, but Kueue has made no Workload for it`, {
        nextStep: `See why with: kubectl kjob status ${argumentOf(job)} -n ${namespace}`,
      });
    }
  }
}
