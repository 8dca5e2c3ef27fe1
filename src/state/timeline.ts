import { timeOf } from '../objects/kubernetes.ts';
import { queueNameOf } from '../objects/kueue.ts';
import { containersOf } from '../objects/pod.ts';
import { isoTime } from './attempts.ts';
import type { Reason } from './reason.ts';
import type { Attempt, TimelineSpan, State } from './report.ts';
import type { Snapshot } from './snapshot.ts';

/** The moment at which a Job was seen to enter a state. */
export type StateChange = { at: number; state: State; reason: Reason };

/** The states that were seen, after those from before the first sighting that can still be pieced together. */
export function timelineOf(
  snapshot: Snapshot,
  attempts: readonly Attempt[],
  seen: readonly StateChange[],
  finishedAt: string | null,
): TimelineSpan[] {
  const firstSeenAt = seen[0]?.at ?? Infinity;
  const past = pastSteps(snapshot, attempts).filter(({ at }) => at <= firstSeenAt);
  const [first, ...later] = seen;
  // A Job that is first seen stuck, say, has been so since it last changed, not since we looked.
  const since = past.at(-1)?.at;
  const isWaiting = first && first.state !== 'running' && past.at(-1)?.state !== 'running';
  const steps = [
    ...past,
    ...(first ? [{ ...first, at: isWaiting && since !== undefined ? since : first.at }] : []),
    ...later,
  ];
  const endAt = timeOf(finishedAt) ?? Infinity;
  const changes = steps
    .filter(({ at }, place) => at < endAt && at !== steps[place + 1]?.at)
    .filter(({ state }, place, kept) => state !== kept[place - 1]?.state);
  return changes.map(({ at, state, reason }, place) => {
    const next = changes[place + 1];
    return { state, reason, from: isoTime(at), to: next ? isoTime(next.at) : finishedAt };
  });
}

function pastSteps({ job, pods }: Snapshot, attempts: readonly Attempt[]): StateChange[] {
  const createdAt = timeOf(job.metadata?.creationTimestamp);
  const held: State = queueNameOf(job) === undefined ? 'suspended' : 'queued';
  const containerStarts = pods
    .flatMap(({ pod }) => containersOf(pod))
    .flatMap(({ status: { state } }) => timeOf((state?.running ?? state?.terminated)?.startedAt) ?? [])
    .sort((a, b) => a - b);
  const wasHeld = job.spec?.suspend || job.status?.conditions?.some(({ type }) => type === 'Suspended');
  const steps: StateChange[] = [];
  if (createdAt !== undefined) steps.push({ at: createdAt, state: wasHeld ? held : 'starting', reason: 'Created' });
  for (const { startedAt, endedAt, reason } of attempts) {
    const [from = 0, to] = [timeOf(startedAt), timeOf(endedAt)];
    // The pods of an evicted attempt are gone, and with them the moment at which it began to run.
    const ranAt = containerStarts.find((at) => at >= from && at <= (to ?? Infinity)) ?? (to && from);
    steps.push({ at: from, state: 'starting', reason: 'Started' });
    if (ranAt !== undefined) steps.push({ at: ranAt, state: 'running', reason: 'Running' });
    if (to !== undefined) steps.push({ at: to, state: held, reason: reason ?? 'Suspended' });
  }
  return steps;
}
