import { trueCondition, timeOf, type Pod, type Termination } from '../objects/kubernetes.ts';
import { containersOf, deletionRequestedAt, LOST_CONTAINER, STOP_CODES, type PodContainer } from '../objects/pod.ts';

/** A pod's latest version, and what its earlier ones said that the latest no longer does. */
export type PodHistory = {
  pod: Pod;
  gone: boolean;
  /** When something outside began to stop it. */
  stoppedAt: number | undefined;
  /** For each container but native sidecars, its latest failure that was its own doing. */
  failures: Readonly<Record<string, Termination>>;
  /** For each container, the pull error that a generic back-off message later replaces. */
  pullErrors: Readonly<Record<string, string>>;
};

export function updatePodHistory(before: PodHistory | undefined, pod: Pod, gone = false): PodHistory {
  // The kubelet's own last delete moves deletionTimestamp, so the first sighting counts.
  const stoppedAt = before?.stoppedAt ?? stopTimeOf(pod);
  const failures = { ...before?.failures };
  const pullErrors = { ...before?.pullErrors };
  for (const container of containersOf(pod)) {
    const { name, status } = container;
    const failure = ownFailure(container, pod, stoppedAt);
    if (failure) failures[name] = failure;
    else if (status.state?.terminated?.exitCode === 0 && stoppedAt === undefined) delete failures[name];
    const waiting = status.state?.waiting;
    if (waiting?.reason === 'ErrImagePull' && waiting.message && !Object.hasOwn(pullErrors, name)) {
      pullErrors[name] = waiting.message;
    }
  }
  return { pod, gone, stoppedAt, failures, pullErrors };
}

/** Neither being stopped nor gone. */
export const isLive = ({ gone, pod }: PodHistory): boolean => !gone && pod.metadata?.deletionTimestamp === undefined;

function stopTimeOf(pod: Pod): number | undefined {
  return timeOf(trueCondition(pod, 'DisruptionTarget')?.lastTransitionTime) ?? deletionRequestedAt(pod);
}

function ownFailure({ role, status }: PodContainer, pod: Pod, stoppedAt: number | undefined): Termination | undefined {
  // A pod has a reason of its own when the kubelet ended it: evicted, past its deadline, or the node shut down.
  if (role === 'sidecar' || pod.status?.reason) return undefined;
  const isFailure = (exit: Termination | undefined): exit is Termination =>
    Boolean(exit?.exitCode) && exit?.reason !== LOST_CONTAINER;
  const { terminated: latest } = status.state ?? {};
  const { terminated: earlier } = status.lastState ?? {};
  if (stoppedAt === undefined) return [latest ?? earlier].find(isFailure);
  // Seen only after the kubelet's last delete, the time of the stop is lost, and the signal is all that tells.
  const isTimeLost = pod.metadata?.deletionGracePeriodSeconds === 0 && STOP_CODES.includes(latest?.exitCode ?? 0);
  // Times have whole seconds. A tie goes to the stop, unless the container was started again, which a stop never does.
  if (isFailure(latest) && !isTimeLost && (timeOf(latest.finishedAt) ?? Infinity) < stoppedAt) return latest;
  return isFailure(earlier) && (timeOf(earlier.finishedAt) ?? 0) <= stoppedAt ? earlier : undefined;
}
