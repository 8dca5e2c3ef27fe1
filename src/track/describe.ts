import type { Cluster } from '../cluster/cluster.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { queueNameOf, type ClusterQueue } from '../objects/kueue.ts';
import { queueUsageOf, type QueueUsage } from '../state/queue-usage.ts';
import type { JobReport } from '../state/report.ts';
import type { OptionalSource } from '../events/events.ts';
import { reportOf, surveyJobs } from './survey.ts';

export type Description = { report: JobReport; usage: QueueUsage | null; forbidden: OptionalSource[] };

/** All that `status` says of one Job. While it waits for quota, that includes who has it. */
export async function describeJob(cluster: Cluster, job: Job, signal: AbortSignal): Promise<Description> {
  const [{ trackers, forbidden }, queue] = await Promise.all([
    surveyJobs(cluster, namespaceOf(job), [job], signal),
    job.spec?.suspend ? readQueue(cluster, job, signal) : undefined,
  ]);
  const report = trackers[0]?.report ?? reportOf(job, cluster.now());
  return {
    report: { ...report, queue: report.queue && { ...report.queue, ...queue?.counts } },
    usage: queue?.usage ?? null,
    forbidden,
  };
}

async function readQueue(
  cluster: Cluster,
  job: Job,
  signal: AbortSignal,
): Promise<{ usage: QueueUsage; counts: object } | undefined> {
  const [namespace, name] = [namespaceOf(job), queueNameOf(job)];
  const unreadable = (): undefined => undefined;
  const queues =
    name === undefined
      ? undefined
      : await cluster.list({ resource: 'localqueues', namespace }, signal, 'never').catch(unreadable);
  const local = queues?.items.find((queue) => nameOf(queue) === name);
  if (!local) return undefined;
  const { admittedWorkloads = null, pendingWorkloads = null } = local.status ?? {};
  const clusterQueue = local.spec?.clusterQueue ?? '';
  const [quota, workloads] = await Promise.all([
    cluster
      .get<ClusterQueue>({ resource: 'clusterqueues', namespace: undefined, name: clusterQueue }, signal, 'never')
      .catch(unreadable),
    cluster.list({ resource: 'workloads', namespace }, signal, 'never').catch(unreadable),
  ]);
  return {
    usage: queueUsageOf(local, quota, workloads?.items ?? []),
    counts: { clusterQueue, admittedWorkloads, pendingWorkloads },
  };
}
