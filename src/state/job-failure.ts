import { parseIndexRanges } from '../objects/job.ts';
import { nameOf, type Condition, type Job } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { containersOf, indexOf, STOP_CODES } from '../objects/pod.ts';
import { formatDuration } from '../support/duration.ts';
import { EXIT } from '../support/exit-codes.ts';
import { counted } from '../support/text.ts';
import { findCulprit } from './culprit.ts';
import { namedByPolicy } from './failure-policy.ts';
import type { PodFailure } from './pod-failure.ts';
import type { Cause, Snapshot, Standing } from './snapshot.ts';

/** The standing of a Job with the condition `Failed`: whose fault it was, and so which code it gives. */
export function failedStanding(snapshot: Snapshot, verdict: Condition): Standing {
  const { job } = snapshot;
  if (verdict.reason === 'DeadlineExceeded') {
    const seconds = job.spec?.activeDeadlineSeconds;
    const message = `it ran past its deadline${seconds ? ` of ${formatDuration(seconds * 1000)}` : ''}`;
    return failed({ reason: verdict.reason, message, nextStep: 'Raise --deadline.' }, EXIT.timedOut);
  }
  const named = namedByPolicy(verdict.message);
  const culprit = findCulprit(snapshot, verdict, named?.pod);
  if (!culprit) {
    const reason = verdict.reason ?? 'Failed';
    // A policy also matches native sidecars, and pods that were stopped from outside.
    const role = containersOf({ spec: job.spec?.template?.spec }).find(({ name }) => name === named?.container)?.role;
    if (named?.exitCode && role !== 'sidecar' && !STOP_CODES.includes(named.exitCode))
      return byContainer({ reason, message: verdict.message ?? '' }, named.exitCode);
    const unread = snapshot.access.pods === 'forbidden' ? 'pods cannot be read' : 'no pod is left that says why';
    return failed({ reason, message: `${(verdict.message ?? reason).replace(/\.$/, '')}; ${unread}` }, EXIT.failed);
  }
  const cause = { ...culprit, message: placed(culprit, job) };
  const { exit, history } = culprit;
  if (exit)
    return { ...byContainer(cause, exit.code), culprit: { pod: nameOf(history.pod), container: exit.container } };
  return failed(cause, culprit.reason === 'DeadlineExceeded' ? EXIT.timedOut : EXIT.failed);
}

function placed({ message, history }: PodFailure, job: Job): string {
  const index = indexOf(history.pod);
  if (index === null) {
    const failures = job.status?.failed ?? 0;
    return failures > 1 ? `${message} (${counted(failures, 'pod')} failed)` : message;
  }
  if (job.metadata?.annotations?.[MARK.nodes]) return `rank ${index}: ${message}`;
  const failedCount = parseIndexRanges(job.status?.failedIndexes).reduce((sum, [a, b]) => sum + b - a + 1, 0);
  return `${failedCount > 1 ? `${failedCount} indexes failed; ` : ''}index ${index}: ${message}`;
}

function byContainer(cause: Cause, code: number): Standing {
  // Windows containers can exit with any 32-bit number, which a shell would cut to 8 bits, perhaps to 0.
  return code >= 1 && code <= 255 ? failed(cause, code, 'container') : failed(cause, EXIT.failed);
}

export function failed(
  { reason, message, nextStep }: Cause,
  code: number,
  source: 'container' | 'kjob' = 'kjob',
): Standing {
  return { state: 'failed', reason, message, nextStep, exit: { code, source } };
}
