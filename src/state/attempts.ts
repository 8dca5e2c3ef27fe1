import { firstSeen, lastSeen } from '../objects/event.ts';
import { condition, timeOf, trueCondition, uidOf } from '../objects/kubernetes.ts';
import { preemptorUidIn, queueNameOf } from '../objects/kueue.ts';
import { parentTransitions } from './children.ts';
import { clusterReason, type Reason } from './reason.ts';
import type { Attempt } from './report.ts';
import type { Snapshot } from './snapshot.ts';

/** Evidence that the Job started (was admitted or resumed) or stopped. Several objects can record the same one. */
export type Transition = { at: number; starts: boolean; reason?: Reason; preemptorUid?: string };

const SUSPENDED = 'Suspended';

export const isoTime = (ms: number): string => new Date(ms).toISOString().replace('.000Z', 'Z');

/** Kueue clears `startTime` at each eviction, so earlier transitions are rebuilt from conditions and events. */
export function transitionsIn(snapshot: Snapshot): Transition[] {
  const { job, workload, events } = snapshot;
  const transitions: Transition[] = job.parent ? parentTransitions(snapshot) : [];
  const add = (at: number | undefined, transition: Omit<Transition, 'at'>): void =>
    void (at !== undefined && transitions.push({ at, ...transition }));
  if (!job.spec?.suspend) add(timeOf(job.status?.startTime), { starts: true });
  const suspension = condition(job, SUSPENDED);
  // A parent's controller may record its first suspension after Kueue has admitted it. The Workload has the real stops.
  const isLate =
    job.parent && suspension?.status === 'True' && queueNameOf(job) && snapshot.access.workloads !== 'forbidden';
  if (!isLate)
    add(timeOf(suspension?.lastTransitionTime), suspension?.status === 'True' ? stop(SUSPENDED) : { starts: true });
  add(timeOf(trueCondition(workload, 'Admitted')?.lastTransitionTime), { starts: true });
  const eviction = trueCondition(workload, 'Evicted');
  add(timeOf(eviction?.lastTransitionTime), stop(clusterReason(eviction?.reason ?? 'Evicted'), eviction?.message));
  for (const event of events) {
    const isJobEvent = event.involvedObject?.uid === uidOf(job);
    const transition = transitionInEvent(event.reason ?? '', event.message ?? '', isJobEvent);
    if (transition)
      for (const at of new Set([firstSeen(event), lastSeen(event)])) add(at && at - (at % 1000), transition);
  }
  return transitions;
}

export function attemptsOf(
  transitions: readonly Transition[],
  snapshot: Snapshot,
  end?: { at: string; reason: Reason },
): Attempt[] {
  const attempts: Attempt[] = [];
  // Timestamps have whole seconds. On a tie, assume that one attempt stopped and then the next started.
  for (const transition of transitions.toSorted((a, b) => a.at - b.at || Number(a.starts) - Number(b.starts))) {
    const last = attempts.at(-1);
    if (transition.starts && last?.endedAt !== null) {
      attempts.push({ startedAt: isoTime(transition.at), endedAt: null, reason: null, preemptedBy: null });
    } else if (!transition.starts && last) {
      last.endedAt ??= isoTime(transition.at);
      if (last.reason === null || last.reason === SUSPENDED) last.reason = transition.reason ?? null;
      last.preemptedBy ??= (transition.preemptorUid && snapshot.jobName(transition.preemptorUid)) || null;
    }
  }
  const last = attempts.at(-1);
  if (end && last?.endedAt === null) Object.assign(last, { endedAt: end.at, reason: end.reason });
  return attempts;
}

function transitionInEvent(reason: string, message: string, isJobEvent: boolean): Omit<Transition, 'at'> | undefined {
  if (reason.startsWith('EvictedDueTo')) return stop(clusterReason(reason.slice('EvictedDueTo'.length)), message);
  if (!isJobEvent) return undefined;
  if (reason === 'Started' || reason === 'Resumed') return { starts: true };
  if (reason === 'Stopped') return stop(message.startsWith('Preempted') ? 'Preempted' : SUSPENDED, message);
  return reason === SUSPENDED ? stop(SUSPENDED) : undefined;
}

function stop(reason: Reason, message?: string): Omit<Transition, 'at'> {
  return { starts: false, reason, preemptorUid: preemptorUidIn(message) };
}
