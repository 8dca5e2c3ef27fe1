import { resourceRefOf, type Cluster } from '../cluster/cluster.ts';
import { uidOf, type Job } from '../objects/kubernetes.ts';

const FIRST_POLL_MS = 150;
const MAX_POLL_MS = 2000;

/** With `wait`, resolves only once the Job and its pods are gone. */
export async function deleteJob(
  cluster: Cluster,
  job: Job,
  signal: AbortSignal,
  { wait = false, dryRun = false } = {},
): Promise<void> {
  await cluster.delete('jobs', job, signal, { foreground: wait, dryRun });
  if (wait && !dryRun) await waitUntilDeleted(cluster, job, signal);
}

export async function waitUntilDeleted(cluster: Cluster, job: Job, signal: AbortSignal): Promise<void> {
  for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(MAX_POLL_MS, pauseMs * 1.5)) {
    const current = await cluster.read(resourceRefOf('jobs', job), signal);
    if (!current || uidOf(current) !== uidOf(job)) return;
    await cluster.clock.sleep(pauseMs, signal);
  }
}
