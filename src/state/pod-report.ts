import { lastSeen } from '../objects/event.ts';
import { mainContainerOf } from '../objects/job.ts';
import { nameOf, uidOf, type KubeEvent } from '../objects/kubernetes.ts';
import { containersOf, hasEnded, indexOf } from '../objects/pod.ts';
import { eventsByObject } from './active.ts';
import { isoTime } from './attempts.ts';
import { failureOf, POD_DELETED } from './pod-failure.ts';
import { isLive, type PodHistory } from './pod-history.ts';
import { waitOf } from './pod-waiting.ts';
import type { Attempt, EventReport, PodReport } from './report.ts';
import type { Snapshot } from './snapshot.ts';

export function podReportsOf({ job, pods, events }: Snapshot, attempts: readonly Attempt[]): PodReport[] {
  const eventsOf = eventsByObject(events);
  return pods
    .map((history) => podReport(history, eventsOf.get(uidOf(history.pod)) ?? [], mainContainerOf(job)))
    .map((pod) => (wasPreempted(pod, attempts) ? { ...pod, message: 'stopped by preemption' } : pod));
}

function podReport(history: PodHistory, events: readonly KubeEvent[], main: string | undefined): PodReport {
  const { pod } = history;
  const deleted = !isLive(history);
  const wait = deleted ? undefined : waitOf(history, events, main);
  return {
    name: nameOf(pod),
    phase: pod.status?.phase ?? null,
    index: indexOf(pod),
    node: pod.spec?.nodeName ?? null,
    createdAt: pod.metadata?.creationTimestamp ?? null,
    deleted,
    stuck: wait?.state === 'stuck',
    message: (deleted || hasEnded(pod) ? failureOf(history, main) : wait)?.message || null,
    containers: containersOf(pod).map(({ name, role, status: { state, restartCount } }) => ({
      name,
      role,
      state: (['terminated', 'running', 'waiting'] as const).find((kind) => state?.[kind]) ?? null,
      reason: (state?.terminated ?? state?.waiting)?.reason ?? null,
      exitCode: state?.terminated?.exitCode ?? null,
      restarts: restartCount ?? 0,
    })),
  };
}

function wasPreempted({ createdAt, message }: PodReport, attempts: readonly Attempt[]): boolean {
  const own = attempts.find(({ endedAt }) => endedAt === null || endedAt >= (createdAt ?? ''));
  return own?.reason === 'Preempted' && message === POD_DELETED;
}

export function eventReport(event: KubeEvent): EventReport {
  const at = lastSeen(event);
  return {
    time: at === undefined ? null : isoTime(at),
    type: event.type === 'Warning' ? 'Warning' : 'Normal',
    object: `${event.involvedObject?.kind?.toLowerCase() ?? 'object'}/${event.involvedObject?.name ?? ''}`,
    reason: event.reason ?? '',
    message: event.message ?? '',
    count: event.series?.count ?? event.count ?? 1,
  };
}
