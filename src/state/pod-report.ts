import { lastSeen } from '../objects/event.ts';
import { nameOf, type KubeEvent, type Pod } from '../objects/kubernetes.ts';
import { containersOf, hasEnded, indexOf } from '../objects/pod.ts';
import { withNextStep } from '../support/errors.ts';
import { isoTime } from './attempts.ts';
import { isIgnoredFailure } from './failure-policy.ts';
import { podContextsOf, type PodContext } from './pod-context.ts';
import { failureOf } from './pod-failure.ts';
import { isLive, type PodHistory } from './pod-history.ts';
import { ignoredSigterm } from './pod-kill.ts';
import { podWaitOf } from './pod-waiting.ts';
import type { Attempt, EventReport, PodReport, StatusDetails } from './report.ts';
import type { Snapshot } from './snapshot.ts';

/** Enough for the pods that end at once, without reciting the past of an old Job. */
const MAX_STOPPED_PODS = 5;

export function podReportsOf(snapshot: Snapshot, attempts: readonly Attempt[], now: number): PodReport[] {
  const contextOf = podContextsOf(snapshot);
  return snapshot.pods.map((history) => podReport(history, contextOf(history), attempts, now));
}

/**
 * The pods that were stopped from outside, or whose failure the Job's policy ignores. A pod that a suspension deleted is
 * among them only if it had to be killed.
 */
export function stoppedPodsOf(snapshot: Snapshot): NonNullable<StatusDetails['stoppedPods']> {
  const contextOf = podContextsOf(snapshot);
  const stopped = snapshot.pods.flatMap((history) => {
    const { pod, gone } = history;
    const failure = gone || hasEnded(pod) ? failureOf(history, contextOf(history)) : undefined;
    if (!failure) return [];
    const name = nameOf(pod);
    if (isIgnoredFailure(contextOf(history).job, pod))
      return { name, message: `${failure.message}; this costs no retry` };
    if (failure.reason === 'Disrupted' || (failure.reason === 'Evicted' && history.stoppedAt !== undefined))
      return { name, message: failure.message };
    const ignored = failure.exit ? undefined : ignoredSigterm(history);
    return ignored ? { name, message: withNextStep(ignored.message, ignored.nextStep) } : [];
  });
  return stopped.slice(-MAX_STOPPED_PODS);
}

function podReport(history: PodHistory, context: PodContext, attempts: readonly Attempt[], now: number): PodReport {
  const { pod } = history;
  const deleted = !isLive(history);
  const wait = deleted ? undefined : podWaitOf(history, context, now);
  const cause = deleted || hasEnded(pod) ? failureOf(history, context) : wait;
  const isPreempted = cause?.reason === 'PodDeleted' && attemptOf(pod, attempts)?.reason === 'Preempted';
  return {
    name: nameOf(pod),
    phase: pod.status?.phase ?? null,
    index: indexOf(pod),
    group: context.child?.group,
    node: pod.spec?.nodeName ?? null,
    createdAt: pod.metadata?.creationTimestamp ?? null,
    deleted,
    stuck: wait?.state === 'stuck',
    message: isPreempted
      ? ['stopped by preemption', ignoredSigterm(history)?.message].filter(Boolean).join('; ')
      : cause?.message || null,
    usage: null,
    containers: containersOf(pod).map(({ name, role, status: { state, restartCount } }) => ({
      name,
      role,
      state: (['terminated', 'running', 'waiting'] as const).find((kind) => state?.[kind]) ?? null,
      reason: (state?.terminated ?? state?.waiting)?.reason ?? null,
      exitCode: state?.terminated?.exitCode ?? null,
      restarts: restartCount ?? 0,
      message: name === context.resultContainer ? null : (state?.terminated?.message ?? null),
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
