import type { Cluster } from '../cluster/cluster.ts';
import { readJob } from '../kinds/read-parents.ts';
import { typedNameOf } from '../objects/job.ts';
import { namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { isEnd } from '../state/report.ts';
import { readJobs } from '../track/read-once.ts';

/** Why a pod in which a command ran is stopping or gone. Undefined where it still runs. */
export async function explainStop(
  cluster: Cluster,
  earlier: Job,
  podName: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const job = await readJob(cluster, earlier, signal, 'briefly');
  if (!job || uidOf(job) !== uidOf(earlier)) return `${typedNameOf(earlier)} was deleted`;
  const report = (await readJobs(cluster, namespaceOf(job), [job], signal)).trackedJobs[0]?.report;
  const pod = report?.pods.find(({ name }) => name === podName);
  const hasExited = pod?.containers.some(({ role, state }) => role === 'main' && state === 'terminated');
  if (!report || (pod && !pod.deleted && !hasExited)) return undefined;
  const { state, message } = report;
  if (isEnd(state) || state === 'queued' || state === 'suspended') {
    return `pod ${podName} has stopped, and ${typedNameOf(job)} ${isEnd(state) ? 'has' : 'is'} ${state}${message && `: ${message}`}`;
  }
  return `pod ${podName} has stopped${pod?.message ? `: ${pod.message}` : ''}`;
}
