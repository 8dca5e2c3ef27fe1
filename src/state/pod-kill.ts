import { firstSeen, lastSeen } from '../objects/event.ts';
import { timeOf, type KubeEvent, type Termination } from '../objects/kubernetes.ts';
import { containersOf, isInvented, STOP_CODES, type PodContainer } from '../objects/pod.ts';
import { formatDuration } from '../support/duration.ts';
import { excerpt } from '../support/text.ts';
import type { PodContext } from './pod-context.ts';
import type { PodHistory } from './pod-history.ts';
import type { Cause } from './status.ts';

const SIGKILL_CODE = 137;
const DEFAULT_GRACE_SECONDS = 30;
/** How long a busy kubelet may take to act on a failed probe. */
const KILL_DELAY_MS = 10_000;
/** Timestamps have whole seconds, and a deletion's comes from another machine than an exit's. */
const TIMESTAMP_SLACK_MS = 1000;

type Advice = Required<Pick<Cause, 'message' | 'nextStep'>>;

/** Why the kubelet killed this run of a container, which only the pod's events say. `message` follows its name. */
export function kubeletKillOf(
  container: PodContainer,
  exit: Termination,
  { job, events }: PodContext,
): Cause | undefined {
  const ofThisRun = events.filter(
    (event) =>
      event.involvedObject?.fieldPath?.endsWith(`{${container.name}}`) &&
      (lastSeen(event) ?? Infinity) >= (timeOf(exit.startedAt) ?? 0) &&
      (firstSeen(event) ?? 0) <= (timeOf(exit.finishedAt) ?? Infinity) + TIMESTAMP_SLACK_MS,
  );
  const kills = ofThisRun.filter(({ reason }) => reason === 'Killing');
  const graceMs = (job.spec?.template?.spec?.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) * 1000;
  const probe =
    /failed (liveness|startup) probe/.exec(kills.map(({ message }) => message).join())?.[1] ??
    fatalProbeOf(container, exit, ofThisRun, graceMs);
  if (probe) {
    const output = probeOutput(container.name, probe, events);
    return {
      reason: probe === 'liveness' ? 'LivenessProbeFailed' : 'StartupProbeFailed',
      message: `was killed for failing its ${probe} probe${output ? ` (${output})` : ''}`,
      nextStep: `Correct the ${probe}Probe, or give it more time with failureThreshold.`,
    };
  }
  if (!kills.some(({ message }) => message === 'FailedPostStartHook')) return undefined;
  return {
    reason: 'PostStartHookError',
    message: 'was killed because its postStart hook failed',
    nextStep: 'Correct the hook.',
  };
}

/**
 * With `restartPolicy: Never` the kubelet stops the whole pod, and its event says only "Stopping container". That event
 * can also come after the Job's verdict, so enough failures just before a kill count too.
 */
function fatalProbeOf(
  { spec }: PodContainer,
  exit: Termination,
  events: readonly KubeEvent[],
  graceMs: number,
): string | undefined {
  const failure = events.findLast(({ message = '' }) => /^(Liveness|Startup) probe failed/.test(message));
  if (!failure) return undefined;
  const probe = failure.message?.startsWith('Liveness') ? 'liveness' : 'startup';
  if (events.some(({ reason, message }) => reason === 'Killing' && message?.startsWith('Stopping'))) return probe;
  const hasEnoughFailures = (failure.count ?? 1) >= (spec[`${probe}Probe`]?.failureThreshold ?? Infinity);
  const isJustBefore = (timeOf(exit.finishedAt) ?? 0) - (lastSeen(failure) ?? 0) <= graceMs + KILL_DELAY_MS;
  return STOP_CODES.includes(exit.exitCode ?? 0) && hasEnoughFailures && isJustBefore ? probe : undefined;
}

/** What the container's probe said when it last failed. Empty if it said nothing. */
export function probeOutput(container: string, probe: string, events: readonly KubeEvent[]): string {
  const event = events.findLast(
    ({ reason, message, involvedObject }) =>
      reason === 'Unhealthy' &&
      involvedObject?.fieldPath?.endsWith(`{${container}}`) &&
      message?.toLowerCase().startsWith(probe),
  );
  return excerpt(event?.message?.replace(/^[^:]*:/, '') ?? '');
}

/** Detects a container that was still running when its pod's grace period ended, and so could not clean up. */
export function ignoredSigterm({ pod, stoppedAt, gracePeriodSeconds }: PodHistory): Advice | undefined {
  // At the pod's own deadline the kubelet stops it without a deletion.
  const isPastDeadline = pod.status?.reason === 'DeadlineExceeded';
  const graceMs = ((isPastDeadline ? pod.spec?.terminationGracePeriodSeconds : gracePeriodSeconds) ?? 0) * 1000;
  if (graceMs === 0) return undefined;
  const killedFrom = isPastDeadline ? 0 : (stoppedAt ?? Infinity) + graceMs - TIMESTAMP_SLACK_MS;
  const killed = containersOf(pod).find(({ role, spec, status }) => {
    const exit = status.state?.terminated;
    // An interactive shell always ignores it.
    if (
      role === 'sidecar' ||
      (spec.stdin && spec.tty) ||
      exit?.exitCode !== SIGKILL_CODE ||
      exit.reason === 'OOMKilled' ||
      isInvented(exit)
    )
      return false;
    return (timeOf(exit.finishedAt) ?? 0) >= killedFrom;
  });
  return (
    killed && {
      message: `container ${killed.name} ignored SIGTERM or did not exit in time, and was killed after ${formatDuration(graceMs)}`,
      nextStep: 'To stop cleanly, handle SIGTERM (a shell script must exec the program), or raise --grace-period.',
    }
  );
}

/** Adds to the cause of a stop that one of these pods had to be killed. */
export function withIgnoredSigterm<C extends Cause>(cause: C, pods: readonly PodHistory[]): C {
  const ignored = pods.map(ignoredSigterm).find(Boolean);
  if (!ignored) return cause;
  const nextStep = [cause.nextStep, ignored.nextStep].filter(Boolean).join(' ');
  return { ...cause, message: `${cause.message}; ${ignored.message}`, nextStep };
}
