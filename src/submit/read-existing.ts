import type { Cluster } from '../cluster/cluster.ts';
import { verdictOf } from '../objects/job.ts';
import { namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { readJobs } from '../track/read-once.ts';
import type { ExistingJob } from './existing.ts';

/** Jobs of one namespace, with their states. Only a suspended Job costs requests: Kueue may have given up on it. */
export async function withStates(cluster: Cluster, jobs: readonly Job[], signal: AbortSignal): Promise<ExistingJob[]> {
  const suspended = jobs.filter((job) => job.spec?.suspend && !verdictOf(job));
  const read = suspended[0] && (await readJobs(cluster, namespaceOf(suspended[0]), suspended, signal));
  const givenUp = new Set(
    read?.trackedJobs.filter(({ report }) => report.state === 'failed').map(({ job }) => uidOf(job)),
  );
  return jobs.map((job) => {
    const verdict = verdictOf(job)?.type;
    if (verdict === 'Complete') return { job, state: 'succeeded' };
    return { job, state: verdict || givenUp.has(uidOf(job)) ? 'failed' : 'unfinished' };
  });
}
