import { trueCondition, timeOf, type Pod, type Termination } from '../objects/kubernetes.ts';
import { containersOf, deletionRequestedAt, isInvented, STOP_CODES, type PodContainer } from '../objects/pod.ts';

/** A pod's latest version, with facts from earlier versions that it no longer has. */
export type PodHistory = {
  pod: Pod;
  gone: boolean;
  /** When its deletion or disruption began. */
  stoppedAt: number | undefined;
  /** The time from SIGTERM to SIGKILL that its deletion allowed. */
  gracePeriodSeconds: number | undefined;
  /** By container, the latest failure that was not caused by stopping the pod. Native sidecars are left out. */
  failures: Readonly<Record<string, Termination>>;
  /** By container, the first lasting pull error, which the kubelet later replaces with a generic back-off message. */
  pullErrors: Readonly<Record<string, string>>;
};

export function updatePodHistory(previous: PodHistory | undefined, pod: Pod, gone = false): PodHistory {
  // The kubelet's final delete changes deletionTimestamp and the grace period, so keep the first values seen.
  const stoppedAt = previous?.stoppedAt ?? stopTimeOf(pod);
  const gracePeriodSeconds = previous?.gracePeriodSeconds ?? pod.metadata?.deletionGracePeriodSeconds;
  const failures = { ...previous?.failures };
  const pullErrors = { ...previous?.pullErrors };
  for (const container of containersOf(pod)) {
    const { name, status } = container;
    const failure = containerFailure(container, pod, stoppedAt);
    if (failure) failures[name] = failure;
    else if (status.state?.terminated?.exitCode === 0 && stoppedAt === undefined) delete failures[name];
    const waiting = status.state?.waiting;
    const isKnown = Object.hasOwn(pullErrors, name) && !isTransientPullError(pullErrors[name] ?? '');
    if (waiting?.reason === 'ErrImagePull' && waiting.message && !isKnown) pullErrors[name] = waiting.message;
  }
  return { pod, gone, stoppedAt, gracePeriodSeconds, failures, pullErrors };
}

/** The registry was reached, but it or the kubelet's rate limit asks for another try. */
export const isTransientPullError = (message: string): boolean =>
  /pull QPS exceeded|toomanyrequests|429 Too Many|\b50[0234] (Internal|Bad|Service|Gateway)|unexpected EOF|context canceled|failed to (copy|extract).*(deadline exceeded|connection reset)/.test(
    message,
  );

/** Neither terminating nor deleted. */
export const isLive = ({ gone, pod }: PodHistory): boolean => !gone && pod.metadata?.deletionTimestamp === undefined;

function stopTimeOf(pod: Pod): number | undefined {
  return timeOf(trueCondition(pod, 'DisruptionTarget')?.lastTransitionTime) ?? deletionRequestedAt(pod);
}

function containerFailure(
  { role, status }: PodContainer,
  pod: Pod,
  stoppedAt: number | undefined,
): Termination | undefined {
  // The kubelet sets status.reason when it ends the pod: eviction, deadline or node shutdown.
  if (role === 'sidecar' || pod.status?.reason) return undefined;
  const isFailure = (exit: Termination | undefined): exit is Termination =>
    Boolean(exit?.exitCode) && !isInvented(exit);
  const { terminated: latest } = status.state ?? {};
  const { terminated: earlier } = status.lastState ?? {};
  if (stoppedAt === undefined) return [latest ?? earlier].find(isFailure);
  // If the pod is first seen after the kubelet's final delete, the stop time is lost and only the exit code is left to
  // go by.
  const isTimeLost = pod.metadata?.deletionGracePeriodSeconds === 0 && STOP_CODES.includes(latest?.exitCode ?? 0);
  // Timestamps have whole seconds. On a tie assume that the stop killed it, unless the container restarted afterwards.
  if (isFailure(latest) && !isTimeLost && (timeOf(latest.finishedAt) ?? Infinity) < stoppedAt) return latest;
  return isFailure(earlier) && (timeOf(earlier.finishedAt) ?? 0) <= stoppedAt ? earlier : undefined;
}
