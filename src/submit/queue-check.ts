import type { Cluster } from '../cluster/cluster.ts';
import { listPriorityClasses } from '../cluster/kueue.ts';
import { podTemplatesOf } from '../kinds/parent-kinds.ts';
import type { Plan } from '../manifest/plan.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { queueNameOf } from '../objects/kueue.ts';
import type { JobManifest } from '../objects/manifest.ts';
import { KUEUE_LABEL } from '../objects/marks.ts';
import { ignoreError, noteIgnored } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';

/** Such as `nvidia.com/gpu`, `amd.com/gpu`, `nvidia.com/mig-1g.10gb` and `gpu.intel.com/i915`. */
const GPU_RESOURCE = /\/gpu\b|^nvidia\.com\/mig-|^gpu\./;
const DEFAULT_QUEUE_WARNING =
  'warning: Kueue puts this Job in the LocalQueue "default", where a preemption runs it again despite --no-rerun';

/** Refuses a LocalQueue or a WorkloadPriorityClass that is known not to exist. Resolves to notices. */
export async function checkQueues(
  cluster: Cluster,
  plan: Plan,
  noRerun: boolean,
  signal: AbortSignal,
): Promise<string[]> {
  const jobs = plan.jobs.map(({ job }) => job).filter((job) => noRerun || queueNameOf(job) || asksForGpus(job));
  const keyOf = (job: JobManifest): string => `${namespaceOf(job)}/${queueNameOf(job) ?? `/${asksForGpus(job)}`}`;
  const onePerQueue = new Map(jobs.map((job) => [keyOf(job), job])).values();
  const notices = [];
  for (const job of onePerQueue) {
    const localQueues = await cluster
      .list({ resource: 'localqueues', namespace: namespaceOf(job) }, signal, 'briefly')
      .catch(ignoreError('list localqueues', signal));
    const names = localQueues?.items.map(nameOf);
    if (!queueNameOf(job)) notices.push(...unqueuedNotices(job, names ?? [], noRerun));
    else if (names) checkQueueExists(job, names);
    else if (await lacksKueue(cluster, signal)) notices.push(noKueueNotice(job));
  }
  await checkPriorityClasses(cluster, jobs, signal);
  return notices;
}

/** Kueue puts a Job that names no queue in the one called `default`, where there is one. */
function unqueuedNotices(job: JobManifest, queues: readonly string[], noRerun: boolean): string[] {
  if (queues.includes('default')) return noRerun ? [DEFAULT_QUEUE_WARNING] : [];
  if (queues.length === 0 || !asksForGpus(job)) return [];
  const notice = `this Job asks for GPUs, and runs outside the queues of namespace ${namespaceOf(job)} (${listed(queues)})`;
  return [noRerun ? notice : `${notice}; to wait for quota, add --queue`];
}

function asksForGpus(job: JobManifest): boolean {
  const containers = podTemplatesOf(job).flatMap(({ spec }) => [
    ...(spec?.containers ?? []),
    ...(spec?.initContainers ?? []),
  ]);
  return containers.some(({ resources }) =>
    Object.entries({ ...resources?.requests, ...resources?.limits }).some(
      ([name, amount]) => GPU_RESOURCE.test(name) && Number(amount) !== 0,
    ),
  );
}

async function checkPriorityClasses(cluster: Cluster, jobs: readonly Job[], signal: AbortSignal): Promise<void> {
  const wanted = jobs.filter(queueNameOf).flatMap((job) => job.metadata?.labels?.[KUEUE_LABEL.priority] || []);
  if (wanted.length === 0) return;
  const existing = await listPriorityClasses(cluster, signal).catch(
    ignoreError('list workloadpriorityclasses', signal),
  );
  const missing = existing && wanted.find((name) => !existing.includes(name));
  if (!missing) return;
  throw new UserError(`WorkloadPriorityClass "${missing}" does not exist`, {
    nextStep:
      existing.length > 0
        ? `Pick one for --priority from: ${listed(existing, 20)}.`
        : 'This cluster has none, so submit it without a priority.',
  });
}

async function lacksKueue(cluster: Cluster, signal: AbortSignal): Promise<boolean> {
  try {
    return (await cluster.kueueVersion(signal)) === undefined;
  } catch (error) {
    noteIgnored('find out whether Kueue is installed', error);
    return false;
  }
}

function checkQueueExists(job: Job, existing: readonly string[]): void {
  const name = queueNameOf(job) ?? '';
  if (existing.includes(name)) return;
  throw new UserError(`LocalQueue "${name}" does not exist in namespace ${namespaceOf(job)}`, {
    nextStep:
      existing.length > 0
        ? `Its queues are: ${listed(existing, 20)}.`
        : "It has none; check -n, or ask the cluster's administrator.",
  });
}

/** Throws for a suspended Job, which nothing would ever start. */
function noKueueNotice(job: Job): string {
  const name = queueNameOf(job);
  if (!job.spec?.suspend) return `this cluster has no Kueue, so the label for queue "${name}" has no effect`;
  throw new UserError(`queue "${name}" does not exist: this cluster has no Kueue`, {
    nextStep: 'Submit it without a queue, or check --context.',
  });
}
