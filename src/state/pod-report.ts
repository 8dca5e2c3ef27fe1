import { groupByInvolvedObject, lastSeen } from '../objects/event.ts';
import { mainContainerOf } from '../objects/job.ts';
import { nameOf, uidOf, type KubeEvent, type Pod } from '../objects/kubernetes.ts';
import { containersOf, hasEnded, indexOf } from '../objects/pod.ts';
import { isoTime } from './attempts.ts';
import { failureOf } from './pod-failure.ts';
import { isLive, type PodHistory } from './pod-history.ts';
import { podWaitOf } from './pod-waiting.ts';
import type { Attempt, EventReport, PodReport } from './report.ts';
import type { Snapshot } from './snapshot.ts';

export function podReportsOf({ job, pods, events }: Snapshot, attempts: readonly Attempt[]): PodReport[] {
  const eventsOf = groupByInvolvedObject(events);
  const main = mainContainerOf(job);
  return pods.map((history) => podReport(history, eventsOf.get(uidOf(history.pod)) ?? [], main, attempts));
}

function podReport(
  history: PodHistory,
  events: readonly KubeEvent[],
  main: string | undefined,
  attempts: readonly Attempt[],
): PodReport {
  const { pod } = history;
  const deleted = !isLive(history);
  const wait = deleted ? undefined : podWaitOf(history, events, main);
  const cause = deleted || hasEnded(pod) ? failureOf(history, main) : wait;
  const isPreempted = cause?.reason === 'PodDeleted' && attemptOf(pod, attempts)?.reason === 'Preempted';
  return {
    name: nameOf(pod),
    phase: pod.status?.phase ?? null,
    index: indexOf(pod),
    node: pod.spec?.nodeName ?? null,
    createdAt: pod.metadata?.creationTimestamp ?? null,
    deleted,
    stuck: wait?.state === 'stuck',
    message: isPreempted ? 'stopped by preemption' : cause?.message || null,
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

function attemptOf(pod: Pod, attempts: readonly Attempt[]): Attempt | undefined {
  return attempts.find(({ endedAt }) => endedAt === null || endedAt >= (pod.metadata?.creationTimestamp ?? ''));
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
