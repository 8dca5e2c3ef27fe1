import { groupByInvolvedObject } from '../objects/event.ts';
import { effectiveParallelism, rankCountOf } from '../objects/job.ts';
import { condition, owningJobUid, timeOf, trueCondition, uidOf, type Job } from '../objects/kubernetes.ts';
import { queueNameOf } from '../objects/kueue.ts';
import { COMPLETION_INDEX } from '../objects/marks.ts';
import type { PodHistory } from './pod-history.ts';
import type { Child, Snapshot } from './snapshot.ts';

const MAX_UNSUSPEND_MS = 10_000;

export function restartsOf({ job, children = [] }: Pick<Snapshot, 'job' | 'children'>): number {
  return children.reduce((max, { restart = 0 }) => Math.max(max, restart), job.parent?.restarts ?? 0);
}

export const isDeleted = ({ job, presence }: Child): boolean =>
  presence !== 'present' || job.metadata?.deletionTimestamp !== undefined;

/** The Jobs of the latest attempt, deleted or not. A Job that was made again replaces the one with its name. */
export function latestChildren(snapshot: Pick<Snapshot, 'job' | 'children'>): Child[] {
  const restarts = restartsOf(snapshot);
  const latest = snapshot.children?.filter(({ restart = restarts }) => restart === restarts) ?? [];
  return [...new Map(latest.map((child) => [child.job.metadata?.name, child])).values()];
}

/** `group worker`, and its replica where it has several. A group that kjob made for one rank is that rank. */
export function roleText({ job, group, replica }: Child): string {
  const rank = rankCountOf(job) > 0 ? job.spec?.template?.metadata?.annotations?.[COMPLETION_INDEX] : undefined;
  return rank === undefined ? `group ${group}${replica === undefined ? '' : `, replica ${replica}`}` : `rank ${rank}`;
}

/** The parent with the pod counts of its Jobs added up. */
export function withChildCounts(job: Job, children: readonly Child[]): Job {
  const latest = latestChildren({ job, children });
  if (latest.length === 0) return job;
  const present = latest.filter((child) => !isDeleted(child));
  const sum = (some: Child[], countOf: (child: Job) => number | undefined): number =>
    some.reduce((total, child) => total + (countOf(child.job) ?? 0), 0);
  const parallelism = job.spec?.parallelism ?? sum(latest, effectiveParallelism);
  const completions = sum(latest, ({ spec }) => spec?.completions);
  return {
    ...job,
    spec: { ...job.spec, parallelism, completions: completions > parallelism ? completions : undefined },
    status: {
      ...job.status,
      active: sum(present, ({ status }) => status?.active),
      ready: sum(present, ({ status }) => status?.ready),
      succeeded: sum(latest, ({ status }) => status?.succeeded),
      failed: sum(latest, ({ status }) => status?.failed),
    },
  };
}

/** Narrows a parent's snapshot to one of its Jobs, so that the rules for a Job apply. */
export function childSnapshotsOf(snapshot: Snapshot): (child: Child) => Snapshot {
  const eventsOf = groupByInvolvedObject(snapshot.events);
  const podsOf = new Map<string | undefined, PodHistory[]>();
  for (const history of snapshot.pods) {
    const uid = owningJobUid(history.pod);
    if (!podsOf.get(uid)?.push(history)) podsOf.set(uid, [history]);
  }
  return ({ job, presence }) => {
    const pods = podsOf.get(uidOf(job)) ?? [];
    const events = [job, ...pods.map(({ pod }) => pod)].flatMap((object) => eventsOf.get(uidOf(object)) ?? []);
    return { ...snapshot, job, presence, pods, events, children: undefined, hasRanks: true };
  };
}

/** When a parent's attempts began and ended. It records no time of a restart, but its new Jobs do. */
export function parentTransitions(snapshot: Snapshot): { at: number; starts: boolean; reason?: 'Restarted' }[] {
  const { job, children = [] } = snapshot;
  const restarts = new Map<number, { stop: number; start: number }>();
  for (const { restart = 0, job: child } of children) {
    const { stop = Infinity, start = Infinity } = restarts.get(restart) ?? {};
    const [createdAt = stop, startedAt = start] = [child.metadata?.creationTimestamp, child.status?.startTime].map(
      timeOf,
    );
    if (restart > 0) restarts.set(restart, { stop: Math.min(stop, createdAt), start: Math.min(start, startedAt) });
  }
  const startedAt = timeOf(job.status?.startTime);
  // A new admission sets the start time too.
  const admittedAt = timeOf(trueCondition(snapshot.workload, 'Admitted')?.lastTransitionTime) ?? 0;
  const isReadmission = (startedAt ?? 0) - admittedAt < MAX_UNSUSPEND_MS;
  if (job.parent?.restarts && startedAt && !isReadmission)
    restarts.set(job.parent.restarts, { stop: startedAt, start: startedAt });
  const wasHeld = job.spec?.suspend || condition(job, 'Suspended') || queueNameOf(job);
  return [
    { at: wasHeld ? NaN : (timeOf(job.metadata?.creationTimestamp) ?? NaN), starts: true },
    ...[...restarts.values()].flatMap(({ stop, start }) => [
      { at: stop, starts: false, reason: 'Restarted' as const },
      { at: start, starts: true },
    ]),
  ].filter(({ at }) => Number.isFinite(at));
}
