import { timeOf } from '../objects/kubernetes.ts';
import { queueNameOf } from '../objects/kueue.ts';
import { containersOf } from '../objects/pod.ts';
import { isoTime } from './attempts.ts';
import type { Reason } from './reason.ts';
import type { Attempt, TimelineSpan, State } from './report.ts';
import type { Snapshot } from './snapshot.ts';

/** When a Job was observed to enter a state. */
export type StateChange = { at: number; state: State; reason: Reason };

/** The observed state changes, preceded by the earlier ones that can be rebuilt from the objects. */
export function timelineOf(
  snapshot: Snapshot,
  attempts: readonly Attempt[],
  observed: readonly StateChange[],
  finishedAt: string | null,
): TimelineSpan[] {
  const firstObservedAt = observed[0]?.at ?? Infinity;
  const past = reconstructChanges(snapshot, attempts).filter(({ at }) => at <= firstObservedAt);
  const [first, ...later] = observed;
  // A Job that is already stuck, say, when first observed has been stuck since its last change.
  const since = past.at(-1)?.at;
  const isWaiting = first && first.state !== 'running' && past.at(-1)?.state !== 'running';
  const changes = [
    ...past,
    ...(first ? [{ ...first, at: isWaiting && since !== undefined ? since : first.at }] : []),
    ...later,
  ];
  const endAt = timeOf(finishedAt) ?? Infinity;
  const distinct = changes
    .filter(({ at }, position) => at < endAt && at !== changes[position + 1]?.at)
    .filter(({ state }, position, kept) => state !== kept[position - 1]?.state);
  return distinct.map(({ at, state, reason }, position) => {
    const next = distinct[position + 1];
    return { state, reason, from: isoTime(at), to: next ? isoTime(next.at) : finishedAt };
  });
}

function reconstructChanges({ job, pods, workload }: Snapshot, attempts: readonly Attempt[]): StateChange[] {
  const createdAt = timeOf(job.metadata?.creationTimestamp);
  const suspendedState: State = queueNameOf(job) === undefined && !workload ? 'suspended' : 'queued';
  const containerStarts = pods
    .flatMap(({ pod }) => containersOf(pod))
    .flatMap(({ status: { state } }) => timeOf((state?.running ?? state?.terminated)?.startedAt) ?? [])
    .sort((a, b) => a - b);
  const wasSuspended = job.spec?.suspend || job.status?.conditions?.some(({ type }) => type === 'Suspended');
  const changes: StateChange[] = [];
  if (createdAt !== undefined)
    changes.push({ at: createdAt, state: wasSuspended ? suspendedState : 'starting', reason: 'Created' });
  for (const { startedAt, endedAt, reason } of attempts) {
    const [from = 0, to] = [timeOf(startedAt), timeOf(endedAt)];
    // An evicted attempt's pods are deleted, so assume that it ran from its start.
    const ranAt = containerStarts.find((at) => at >= from && at <= (to ?? Infinity)) ?? (to && from);
    changes.push({ at: from, state: 'starting', reason: 'Started' });
    if (ranAt !== undefined) changes.push({ at: ranAt, state: 'running', reason: 'Running' });
    const next = reason === 'Restarted' ? 'starting' : suspendedState;
    if (to !== undefined) changes.push({ at: to, state: next, reason: reason ?? 'Suspended' });
  }
  return changes;
}
