import { indexesIn, isIndexed, mainContainerOf, parseIndexRanges } from '../objects/job.ts';
import { nameOf, timeOf, trueCondition, type Condition, type Job } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { containersOf, indexOf, STOP_CODES } from '../objects/pod.ts';
import { formatDuration } from '../support/duration.ts';
import { EXIT } from '../support/exit-codes.ts';
import { counted } from '../support/text.ts';
import { isIgnoredFailure, namedByPolicy } from './failure-policy.ts';
import { failureOf, type PodFailure } from './pod-failure.ts';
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

/** The failures that count against the Job, oldest first: not of pods that a suspension or the final clean-up stopped. */
export const countedFailures = (snapshot: Snapshot): PodFailure[] =>
  failuresOf(snapshot)
    .filter(({ reason }) => reason !== 'PodDeleted')
    .sort((a, b) => a.at - b.at);

function failuresOf({ job, pods }: Snapshot): PodFailure[] {
  const main = mainContainerOf(job);
  return pods
    .flatMap((history) => failureOf(history, main) ?? [])
    .filter(({ history }) => !isIgnoredFailure(job, history.pod));
}

function findCulprit(snapshot: Snapshot, verdict: Condition, namedPod: string | undefined): PodFailure | undefined {
  const { job } = snapshot;
  const doomedAt = timeOf((trueCondition(job, 'FailureTarget') ?? verdict).lastTransitionTime) ?? Infinity;
  const all = countedFailures(snapshot);
  const inTime = all.filter(({ at }) => at <= doomedAt);
  // A node's clock may run ahead of the controller's.
  const failures = inTime.length > 0 ? inTime : all;
  const deleted = failuresOf(snapshot).findLast(({ at }) => at <= doomedAt);
  if (job.metadata?.annotations?.[MARK.nodes]) return firstToFail(failures, namedPod) ?? deleted;
  if (isIndexed(job)) return lowestFailedIndex(snapshot, failures) ?? (job.status?.failedIndexes ? undefined : deleted);
  const named = failures.find(({ history }) => nameOf(history.pod) === namedPod);
  // Of pods that failed side by side, the one that went past the limit.
  const pastLimit = (job.spec?.parallelism ?? 1) > 1 ? failures[job.spec?.backoffLimit ?? Infinity] : undefined;
  const latest = failures.at(-1);
  const isSuperseded = latest && deleted?.reason === 'PodDeleted' && createdAt(deleted) >= latest.at;
  return named ?? pastLimit ?? (isSuperseded && deleted.at < doomedAt ? deleted : (latest ?? deleted));
}

const createdAt = ({ history }: PodFailure): number => timeOf(history.pod.metadata?.creationTimestamp) ?? 0;

/** The other ranks of a distributed run fail because the first one did. */
function firstToFail(failures: PodFailure[], namedPod: string | undefined): PodFailure | undefined {
  const earliest = failures.filter(({ at }) => at === failures[0]?.at);
  return earliest.find(({ history }) => nameOf(history.pod) === namedPod) ?? earliest[0];
}

function lowestFailedIndex({ job, pods }: Snapshot, failures: PodFailure[]): PodFailure | undefined {
  const indexOfFailure = ({ history }: PodFailure): number => indexOf(history.pod) ?? Infinity;
  const [lowest] = parseIndexRanges(job.status?.failedIndexes)[0] ?? [];
  if (lowest !== undefined) return failures.findLast((failure) => indexOfFailure(failure) === lowest);
  // The status names no index, so the pods must. One that was tried again has not failed.
  const completed = new Set(indexesIn(parseIndexRanges(job.status?.completedIndexes)));
  const latest = new Set(new Map(pods.map((history) => [indexOf(history.pod), history])).values());
  const standing = failures.filter((failure) => latest.has(failure.history) && !completed.has(indexOfFailure(failure)));
  return standing.sort((a, b) => indexOfFailure(a) - indexOfFailure(b))[0] ?? failures.at(-1);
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
