import { lastSeen } from '../objects/event.ts';
import { effectiveParallelism } from '../objects/job.ts';
import { timeOf, uidOf } from '../objects/kubernetes.ts';
import type { PodWait } from './pod-waiting.ts';
import type { Snapshot } from './snapshot.ts';

/** A pod that an admission controller rejects is never created, so the only sign is an event on the Job. */
export function podCreationFailure({ job, events, pods }: Snapshot, unfinishedPods: number): PodWait | undefined {
  const jobEvents = events.filter(({ involvedObject }) => involvedObject?.uid === uidOf(job));
  const event = jobEvents.findLast(({ reason }) => reason === 'FailedCreate' || reason === 'SuccessfulCreate');
  const wanted = Math.min(
    effectiveParallelism(job),
    (job.spec?.completions ?? Infinity) - (job.status?.succeeded ?? 0),
  );
  if (event?.reason !== 'FailedCreate' || Math.max(unfinishedPods, job.status?.active ?? 0) >= wanted) return undefined;
  const newestPodAt = timeOf(pods.at(-1)?.pod.metadata?.creationTimestamp) ?? 0;
  if ((lastSeen(event) ?? Infinity) < newestPodAt) return undefined;
  // Each retry has a new pod name. Drop it, so that the message stays the same.
  const message = (event.message ?? '').replace(/^.*?Error creating: (pods? "[^"]*" is (forbidden|invalid): )?/i, '');
  if (/exceeded quota|resourcequotas/.test(message)) {
    return { state: 'starting', reason: 'ResourceQuotaFull', message: `waiting for room in the namespace: ${message}` };
  }
  const nextStep = message.includes('PodSecurity') ? 'Try --restricted.' : 'Correct the pod template.';
  return { state: 'stuck', reason: 'FailedCreate', message: `its pod is refused: ${message}`, nextStep };
}
