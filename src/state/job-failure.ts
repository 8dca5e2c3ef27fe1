import { countIndexes, parseIndexRanges } from '../support/index-ranges.ts';
import { nameOf, type Condition } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { containersOf, indexOf, STOP_CODES } from '../objects/pod.ts';
import { formatDuration } from '../support/duration.ts';
import { EXIT } from '../support/exit-codes.ts';
import { counted } from '../support/text.ts';
import { findDecidingFailure } from './deciding-failure.ts';
import { namedByPolicy } from './failure-policy.ts';
import { podContextsOf } from './pod-context.ts';
import { messageInFull } from './pod-exit.ts';
import type { PodFailure } from './pod-failure.ts';
import { withIgnoredSigterm } from './pod-kill.ts';
import { sidecarRestartsCause } from './pod-sidecar.ts';
import { clusterReason } from './reason.ts';
import type { Snapshot } from './snapshot.ts';
import type { Cause, JobStatus } from './status.ts';

/** The status of a Job with the condition `Failed`: what caused it, and which exit code to use. */
export function failedStatus(snapshot: Snapshot, verdict: Condition): JobStatus {
  const { job } = snapshot;
  if (verdict.reason === 'DeadlineExceeded') {
    const seconds = job.spec?.activeDeadlineSeconds;
    const message = `it ran past its deadline${seconds ? ` of ${formatDuration(seconds * 1000)}` : ''}`;
    const cause: Cause = { reason: verdict.reason, message, nextStep: 'Raise --deadline.' };
    return failed(withIgnoredSigterm(cause, snapshot.pods), EXIT.timedOut);
  }
  const named = namedByPolicy(verdict.message);
  const failure = findDecidingFailure(snapshot, verdict, named?.pod);
  if (!failure) {
    const reason = clusterReason(verdict.reason ?? 'Failed');
    // A policy can also match native sidecars and pods that were killed, whose exit codes are not the program's.
    const role = containersOf({ spec: job.spec?.template?.spec }).find(({ name }) => name === named?.container)?.role;
    if (named?.exitCode && role !== 'sidecar' && !STOP_CODES.includes(named.exitCode))
      return failedWithExitCode({ reason, message: verdict.message ?? '' }, named.exitCode);
    return unexplainedFailure(snapshot, verdict);
  }
  const cause = { ...failure, message: messageWithIndex(failure, snapshot) };
  const { exit, history } = failure;
  if (exit)
    return {
      ...failedWithExitCode(cause, exit.code),
      failedContainer: { pod: nameOf(history.pod), container: exit.container },
    };
  const restarts =
    failure.reason === 'PodDeleted' && sidecarRestartsCause(history.pod, podContextsOf(snapshot)(history));
  if (restarts) return failed(restarts, EXIT.failed);
  return failed(cause, failure.reason === 'DeadlineExceeded' ? EXIT.timedOut : EXIT.failed);
}

/** `why` says why there is no container's exit code. */
export function unexplainedFailure(
  { access }: Snapshot,
  { reason = 'Failed', message = reason }: Condition,
  why = access.pods === 'forbidden' ? 'pods cannot be read' : 'no pod is left that says why',
): JobStatus {
  return failed({ reason: clusterReason(reason), message: `${message.replace(/\.$/, '')}; ${why}` }, EXIT.failed);
}

function messageWithIndex(failure: PodFailure, { job, hasRanks }: Snapshot): string {
  const message = messageInFull(failure);
  const index = indexOf(failure.history.pod);
  if (index === null) {
    const failures = job.status?.failed ?? 0;
    return failures > 1 ? `${message} (${counted(failures, 'pod')} failed)` : message;
  }
  if (hasRanks || job.metadata?.annotations?.[MARK.nodes]) return `rank ${index}: ${message}`;
  const failedCount = countIndexes(parseIndexRanges(job.status?.failedIndexes));
  return `${failedCount > 1 ? `${failedCount} indexes failed; ` : ''}index ${index}: ${message}`;
}

export function failedWithExitCode(cause: Cause, code: number): JobStatus {
  // Windows containers can exit with any 32-bit code, which a shell would truncate to 8 bits, perhaps to 0.
  return code >= 1 && code <= 255 ? failed(cause, code, 'container') : failed(cause, EXIT.failed);
}

export function failed(
  { reason, message, nextStep, details }: Cause,
  code: number,
  source: 'container' | 'kjob' = 'kjob',
): JobStatus {
  return { state: 'failed', reason, message, nextStep, details, exit: { code, source } };
}
