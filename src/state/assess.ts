import { codeMarkOf, mainContainerOf, effectiveParallelism, pointOf, resultMarkOf, verdictOf } from '../objects/job.ts';
import { indexesIn } from '../support/index-ranges.ts';
import { nameOf, namespaceOf, timeOf, trueCondition, uidOf } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { kindOf, ownerOf } from '../objects/parent.ts';
import { hasEnded } from '../objects/pod.ts';
import { attemptsOf, isoTime } from './attempts.ts';
import { restartsOf } from './children.ts';
import { canRerunFailedIndexes, indexGroupsOf } from './indexes.ts';
import { EMPTY_HISTORY, updateJobHistory, type JobHistory } from './job-history.ts';
import { abandonmentOf } from './kueue-failure.ts';
import { restartDetailsOf } from './parent-failure.ts';
import { isLive } from './pod-history.ts';
import { eventReport, podReportsOf, stoppedPodsOf } from './pod-report.ts';
import { isRunningWork } from './pod-waiting.ts';
import { programOf, totalRequestsOf } from './program.ts';
import { queueReportOf } from './queue-report.ts';
import { DETAILS, isEnd, type JobReport, type PodCounts } from './report.ts';
import { resultInMessage, succeededPods } from './result.ts';
import type { Snapshot } from './snapshot.ts';
import { computeStatus } from './compute-status.ts';
import { timelineOf, type StateChange } from './timeline.ts';

const MAX_EVENTS = 30;

export type Assessment = {
  report: JobReport;
  history: JobHistory;
  stateChanges: readonly StateChange[];
  recheckAt: number | undefined;
};

/** Builds a Job's report from its latest objects and the previous assessment. */
export function assess(snapshot: Snapshot, previous: Assessment | undefined, now: number): Assessment {
  const { job } = snapshot;
  const history = updateJobHistory(previous?.history ?? EMPTY_HISTORY, snapshot);
  const { state, reason, message, nextStep, details, exit, failedContainer, recheckAt } = computeStatus(
    snapshot,
    history,
    now,
  );
  const earlier = previous?.stateChanges ?? [];
  const stateChanges =
    isEnd(state) || earlier.at(-1)?.state === state ? earlier : [...earlier, { at: now, state, reason }];
  const finishedAt = isEnd(state) ? (endTimeOf(snapshot) ?? previous?.report.finishedAt ?? isoTime(now)) : null;
  const attempts = attemptsOf(history.transitions, snapshot, finishedAt ? { at: finishedAt, reason } : undefined);
  const pods = podReportsOf(snapshot, attempts, now);
  const indexes = indexGroupsOf(job, pods);
  const point = pointOf(job);
  const owner = ownerOf(job);
  const sweep = job.metadata?.labels?.[MARK.sweep];
  const report: JobReport = {
    name: nameOf(job),
    namespace: namespaceOf(job),
    uid: uidOf(job),
    kind: kindOf(job),
    owner: owner ? { kind: owner.kind ?? '', name: owner.name ?? '' } : null,
    state,
    reason,
    message,
    nextStep: nextStep ?? null,
    exitCode: exit?.code ?? null,
    exitCodeSource: exit?.source ?? null,
    culprit: failedContainer ?? null,
    createdAt: job.metadata?.creationTimestamp ?? null,
    startedAt: attempts[0]?.startedAt ?? null,
    finishedAt,
    submittedBy: job.metadata?.annotations?.[MARK.submittedBy] ?? null,
    ...programOf(snapshot),
    usage: null,
    commit: codeMarkOf(job)?.commit ?? null,
    sweep: sweep && point ? { name: sweep, index: point.index, size: point.size } : null,
    params: point?.params ?? null,
    result: state === 'succeeded' ? resultText(snapshot) : null,
    counts: countsOf(snapshot),
    failedIndexes: indexesIn(indexes.flatMap((group) => (group.outcome === 'failed' ? group.ranges : []))).sort(
      (a, b) => a - b,
    ),
    indexes,
    attempts,
    restarts: job.parent && restartsOf(snapshot),
    timeline: timelineOf(snapshot, attempts, stateChanges, finishedAt),
    queue: queueReportOf(snapshot, state, attempts),
    pods,
    events: snapshot.events.slice(-MAX_EVENTS).map(eventReport),
    [DETAILS]: {
      ...details,
      ...(job.parent && { ...restartDetailsOf(snapshot), totalRequests: totalRequestsOf(snapshot) }),
      stoppedPods: isEnd(state) ? [] : stoppedPodsOf(snapshot),
      canRerunFailedIndexes: canRerunFailedIndexes(job),
    },
  };
  return { report, history, stateChanges, recheckAt };
}

function endTimeOf({ job, workload }: Snapshot): string | undefined {
  const ended =
    verdictOf(job) ??
    abandonmentOf(workload) ??
    (workload?.spec?.active === false ? trueCondition(workload, 'Evicted') : undefined);
  const at = timeOf(ended?.lastTransitionTime ?? job.status?.completionTime ?? job.metadata?.deletionTimestamp);
  return at === undefined ? undefined : isoTime(at);
}

function countsOf({ job, pods }: Snapshot): PodCounts {
  const working = pods.filter(
    (history) => isLive(history) && !hasEnded(history.pod) && isRunningWork(history.pod, mainContainerOf(job)),
  );
  return {
    parallelism: effectiveParallelism(job),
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
