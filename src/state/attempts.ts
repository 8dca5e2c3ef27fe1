import { firstSeen, lastSeen } from '../objects/event.ts';
import { condition, timeOf, trueCondition, uidOf } from '../objects/kubernetes.ts';
import { preemptorUidIn } from '../objects/kueue.ts';
import type { Attempt } from './report.ts';
import type { Snapshot } from './snapshot.ts';

/** A sign that the Job became free to run, or ceased to be. Several objects tell of the same turn. */
export type Turn = { at: number; starts: boolean; reason?: string; preemptorUid?: string };

const SUSPENDED = 'Suspended';

export const isoTime = (ms: number): string => new Date(ms).toISOString().replace('.000Z', 'Z');

/** Kueue erases `startTime` at each eviction, so the earlier turns are pieced together from conditions and events. */
export function turnsIn({ job, workload, events }: Snapshot): Turn[] {
  const turns: Turn[] = [];
  const add = (at: number | undefined, turn: Omit<Turn, 'at'>): void =>
    void (at !== undefined && turns.push({ at, ...turn }));
  if (!job.spec?.suspend) add(timeOf(job.status?.startTime), { starts: true });
  const suspension = condition(job, SUSPENDED);
  add(timeOf(suspension?.lastTransitionTime), suspension?.status === 'True' ? stop(SUSPENDED) : { starts: true });
  add(timeOf(trueCondition(workload, 'Admitted')?.lastTransitionTime), { starts: true });
  const eviction = trueCondition(workload, 'Evicted');
  add(timeOf(eviction?.lastTransitionTime), stop(eviction?.reason ?? 'Evicted', eviction?.message));
  for (const event of events) {
    const isOwn = event.involvedObject?.uid === uidOf(job);
    const turn = turnInEvent(event.reason ?? '', event.message ?? '', isOwn);
    if (turn) for (const at of new Set([firstSeen(event), lastSeen(event)])) add(at && at - (at % 1000), turn);
  }
  return turns;
}

export function attemptsOf(
  turns: readonly Turn[],
  snapshot: Snapshot,
  end?: { at: string; reason: string },
): Attempt[] {
  const attempts: Attempt[] = [];
  // Within one second, the stop of one attempt is likelier to come before the start of the next than after its own.
  for (const turn of turns.toSorted((a, b) => a.at - b.at || Number(a.starts) - Number(b.starts))) {
    const last = attempts.at(-1);
    if (turn.starts && last?.endedAt !== null) {
      attempts.push({ startedAt: isoTime(turn.at), endedAt: null, reason: null, preemptedBy: null });
    } else if (!turn.starts && last) {
      last.endedAt ??= isoTime(turn.at);
      if (last.reason === null || last.reason === SUSPENDED) last.reason = turn.reason ?? null;
      last.preemptedBy ??= (turn.preemptorUid && snapshot.jobName(turn.preemptorUid)) || null;
    }
  }
  const last = attempts.at(-1);
  if (end && last?.endedAt === null) Object.assign(last, { endedAt: end.at, reason: end.reason });
  return attempts;
}

function turnInEvent(reason: string, message: string, isOwn: boolean): Omit<Turn, 'at'> | undefined {
  if (reason.startsWith('EvictedDueTo')) return stop(reason.slice('EvictedDueTo'.length), message);
  if (!isOwn) return undefined;
  if (reason === 'Started' || reason === 'Resumed') return { starts: true };
  if (reason === 'Stopped') return stop(message.startsWith('Preempted') ? 'Preempted' : SUSPENDED, message);
  return reason === SUSPENDED ? stop(SUSPENDED) : undefined;
}

function stop(reason: string, message?: string): Omit<Turn, 'at'> {
  return { starts: false, reason, preemptorUid: preemptorUidIn(message) };
}
