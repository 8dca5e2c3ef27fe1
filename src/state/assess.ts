import { lastSeen } from '../objects/event.ts';
import { indexesIn, mainContainerOf, podsAtOnce, pointOf, resultMarkOf, verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, timeOf, trueCondition, uidOf, type KubeEvent } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { containersOf, hasEnded, indexOf } from '../objects/pod.ts';
import { eventsByObject } from './active.ts';
import { attemptsOf, isoTime } from './attempts.ts';
import { indexGroupsOf } from './indexes.ts';
import { NO_MEMORY, remember, type Memory } from './memory.ts';
import { failureOf } from './pod-failure.ts';
import { isLive, type PodHistory } from './pod-history.ts';
import { runsWork, waitOf } from './pod-waiting.ts';
import { queueReportOf } from './queue-report.ts';
import { isEnd, type EventReport, type JobReport, type PodCounts, type PodReport } from './report.ts';
import { resultInMessage, succeededPods } from './result.ts';
import type { Snapshot } from './snapshot.ts';
import { standingOf } from './standing.ts';
import { timelineOf, type Step } from './timeline.ts';

const MOST_EVENTS = 30;

export type Assessment = { report: JobReport; memory: Memory; steps: readonly Step[]; recheckAt: number | undefined };

/** From the latest objects and the assessment before, all that there is to say of a Job. */
export function assess(snapshot: Snapshot, before: Assessment | undefined, now: number): Assessment {
  const { job } = snapshot;
  const memory = remember(before?.memory ?? NO_MEMORY, snapshot);
  const { state, reason, message, nextStep, exit, culprit, recheckAt } = standingOf(snapshot, memory, now);
  const earlier = before?.steps ?? [];
  const steps = isEnd(state) || earlier.at(-1)?.state === state ? earlier : [...earlier, { at: now, state, reason }];
  const finishedAt = isEnd(state) ? (endTimeOf(snapshot) ?? before?.report.finishedAt ?? isoTime(now)) : null;
  const attempts = attemptsOf(memory.turns, snapshot, finishedAt ? { at: finishedAt, reason } : undefined);
  const eventsOf = eventsByObject(snapshot.events);
  const main = mainContainerOf(job);
  const pods = snapshot.pods.map((history) => podReport(history, eventsOf.get(uidOf(history.pod)) ?? [], main));
  const indexes = indexGroupsOf(job, pods);
  const point = pointOf(job);
  const sweep = job.metadata?.labels?.[MARK.sweep];
  const report: JobReport = {
    name: nameOf(job),
    namespace: namespaceOf(job),
    uid: uidOf(job),
    state,
    reason,
    message,
    nextStep: nextStep ?? null,
    exitCode: exit?.code ?? null,
    exitCodeSource: exit?.source ?? null,
    culprit: culprit ?? null,
    createdAt: job.metadata?.creationTimestamp ?? null,
    startedAt: attempts[0]?.startedAt ?? null,
    finishedAt,
    submittedBy: job.metadata?.annotations?.[MARK.submittedBy] ?? null,
    sweep: sweep && point ? { name: sweep, index: point.index, size: point.size } : null,
    params: point?.params ?? null,
    result: state === 'succeeded' ? resultText(snapshot) : null,
    counts: countsOf(snapshot),
    failedIndexes: indexesIn(indexes.flatMap((group) => (group.outcome === 'failed' ? group.ranges : []))).sort(
      (a, b) => a - b,
    ),
    indexes,
    attempts,
    timeline: timelineOf(snapshot, attempts, steps, finishedAt),
    queue: queueReportOf(snapshot, state, attempts),
    pods,
    events: snapshot.events.slice(-MOST_EVENTS).map(eventReport),
  };
  return { report, memory, steps, recheckAt };
}

function endTimeOf({ job, workload }: Snapshot): string | undefined {
  const ended = verdictOf(job) ?? (workload?.spec?.active === false ? trueCondition(workload, 'Evicted') : undefined);
  const at = timeOf(ended?.lastTransitionTime ?? job.status?.completionTime ?? job.metadata?.deletionTimestamp);
  return at === undefined ? undefined : isoTime(at);
}

function countsOf({ job, pods }: Snapshot): PodCounts {
  const working = pods.filter(
    (history) => isLive(history) && !hasEnded(history.pod) && runsWork(history.pod, mainContainerOf(job)),
  );
  return {
    parallelism: podsAtOnce(job),
    completions: job.spec?.completions ?? null,
    running: pods.length > 0 ? working.length : (job.status?.ready ?? job.status?.active ?? 0),
    succeeded: job.status?.succeeded ?? 0,
    failed: job.status?.failed ?? 0,
  };
}

function resultText({ job, pods }: Snapshot): string | null {
  const mark = resultMarkOf(job);
  const pod = mark?.via === 'message' ? succeededPods(pods).get(null) : undefined;
  const result = mark && pod && resultInMessage(pod, mark);
  return result?.kind === 'whole' ? result.bytes.toString() : null;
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

function eventReport(event: KubeEvent): EventReport {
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
