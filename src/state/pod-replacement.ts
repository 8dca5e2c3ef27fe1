import { effectiveParallelism, isIndexed, podsWantedBy } from '../objects/job.ts';
import { nameOf, namespaceOf, timeOf, trueCondition, type Job } from '../objects/kubernetes.ts';
import { hasEnded, indexOf } from '../objects/pod.ts';
import { isIgnoredFailure } from './failure-policy.ts';
import { podContextsOf } from './pod-context.ts';
import { failureOf, remedyForEviction } from './pod-failure.ts';
import type { PodHistory } from './pod-history.ts';
import type { Snapshot } from './snapshot.ts';
import type { PodWait } from './status.ts';

/** How many times the same work may exhaust a node before kjob gives up on it. */
const MAX_EVICTIONS = 3;
/** A kubelet that works reports a pod's end within seconds of its grace period. */
const OVERDUE_MS = 30_000;

/** The ways in which the Job controller's replacing of pods goes on for ever, or does not happen. */
export function replacementWaits(snapshot: Snapshot, unfinishedPods: number, now: number): PodWait[] {
  const lacksPods = unfinishedPods < podsWantedBy(snapshot.job);
  return [
    repeatedEviction(snapshot),
    missingNode(snapshot),
    lacksPods ? terminatingPod(snapshot, now) : undefined,
  ].filter((wait) => wait !== undefined);
}

/**
 * The kubelet sets `DisruptionTarget` on a pod that exhausted its node, as a drain does. A podFailurePolicy cannot match
 * the condition's reason, so one that ignores disruptions reruns such a pod without limit.
 */
function repeatedEviction(snapshot: Snapshot): PodWait | undefined {
  const { job, pods } = snapshot;
  const max = MAX_EVICTIONS * (isIndexed(job) ? 1 : Math.max(1, effectiveParallelism(job)));
  const byIndex = new Map<number | null, PodHistory[]>();
  for (const history of pods) {
    const { pod } = history;
    if (pod.status?.phase === 'Succeeded') byIndex.delete(indexOf(pod));
    else if (remedyForEviction(pod) && isIgnoredFailure(job, pod)) {
      if (!byIndex.get(indexOf(pod))?.push(history)) byIndex.set(indexOf(pod), [history]);
    }
  }
  const latestPods = new Map(pods.map((history) => [indexOf(history.pod), history.pod]));
  for (const [index, evicted] of byIndex) {
    const [last, latestPod] = [evicted.at(-1), latestPods.get(index)];
    // A later pod that ended in another way has got further.
    if (!last || evicted.length < max || (latestPod && hasEnded(latestPod) && !remedyForEviction(latestPod))) continue;
    const cause = failureOf(last, podContextsOf(snapshot)(last))?.message;
    const who = index === null ? 'its pods' : `the pods of index ${index}`;
    return {
      state: 'stuck',
      reason: 'EvictedRepeatedly',
      message: `${who} exhausted a node ${evicted.length} times, and Kubernetes would rerun them without limit; the last time, ${cause}`,
      nextStep: `${remedyForEviction(last.pod)} Stop this Job with: ${deleteCommand(job)}`,
    };
  }
  return undefined;
}

/** A pod whose template names its node skips the scheduler. If there is no such node, it is deleted after a minute. */
function missingNode({ job, pods }: Snapshot): PodWait | undefined {
  const node = job.spec?.template?.spec?.nodeName;
  const last = node ? pods.findLast(({ pod }) => pod.status?.phase !== 'Pending') : undefined;
  if (!trueCondition(last?.pod, 'DisruptionTarget')?.message?.includes('node no longer exists')) return undefined;
  const message = `its pods must run on node ${node}, which does not exist`;
  return { state: 'stuck', reason: 'NodeNotFound', message, nextStep: 'Correct nodeName in the pod template.' };
}

/**
 * With `podReplacementPolicy: Failed`, which any podFailurePolicy implies, a pod is replaced only once it has ended. A
 * lost node never reports that, and the Job's finalizer keeps the pod even through a forced delete.
 */
function terminatingPod({ job, pods }: Snapshot, now: number): PodWait | undefined {
  if (!job.spec?.podFailurePolicy && job.spec?.podReplacementPolicy !== 'Failed') return undefined;
  const { pod } = pods.find((each) => !each.gone && each.pod.metadata?.deletionTimestamp && !hasEnded(each.pod)) ?? {};
  if (!pod) return undefined;
  const dueAt = (timeOf(pod.metadata?.deletionTimestamp) ?? 0) + OVERDUE_MS;
  const wait = { state: 'starting', reason: 'PodTerminating' } as const;
  const message = `waiting for pod ${nameOf(pod)} to stop`;
  const node = pod.spec?.nodeName;
  if (now < dueAt || !node) return { ...wait, message, recheckAt: now < dueAt ? dueAt : undefined };
  return {
    ...wait,
    message: `${message}, but node ${node} has not confirmed that and may be lost; no new pod comes until then`,
    nextStep: `If the node is down for good, an administrator can free the pod with: kubectl delete node ${node}`,
  };
}

const deleteCommand = (job: Job): string => `kubectl kjob delete ${nameOf(job)} -n ${namespaceOf(job)}`;
