import { isIndexed } from '../objects/job.ts';
import { indexesIn, parseIndexRanges } from '../support/index-ranges.ts';
import { nameOf, timeOf, trueCondition, type Condition } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { indexOf } from '../objects/pod.ts';
import { isIgnoredFailure } from './failure-policy.ts';
import { podContextsOf } from './pod-context.ts';
import { failureOf, type PodFailure } from './pod-failure.ts';
import type { Snapshot } from './snapshot.ts';

const FIRST_BACKOFF_MS = 10_000;

/**
 * The pod failures that count against the Job, oldest first. Pods deleted by a suspension, or once the Job had failed,
 * do not count.
 */
export const countedFailures = (snapshot: Snapshot): PodFailure[] =>
  failuresOf(snapshot)
    .filter(({ reason }) => reason !== 'PodDeleted')
    .sort((a, b) => a.at - b.at);

function failuresOf(snapshot: Snapshot): PodFailure[] {
  const { job, pods } = snapshot;
  const contextOf = podContextsOf(snapshot);
  return pods
    .flatMap((history) => failureOf(history, contextOf(history)) ?? [])
    .filter(({ history }) => !isIgnoredFailure(job, history.pod));
}

/**
 * The pod failure that failed the Job, or undefined if that pod is not known. `namedPod` comes from a pod failure
 * policy's message.
 */
export function findDecidingFailure(
  snapshot: Snapshot,
  verdict: Condition,
  namedPod: string | undefined,
): PodFailure | undefined {
  const { job } = snapshot;
  const failedAt = timeOf((trueCondition(job, 'FailureTarget') ?? verdict).lastTransitionTime) ?? Infinity;
  const all = countedFailures(snapshot);
  const beforeFailure = all.filter(({ at }) => at <= failedAt);
  // A node's clock may run ahead of the controller's.
  const failures = beforeFailure.length > 0 ? beforeFailure : all;
  const deleted = failuresOf(snapshot).findLast(({ at }) => at <= failedAt);
  const isDistributed = job.metadata?.annotations?.[MARK.nodes] || (snapshot.hasRanks && job.spec?.backoffLimit === 0);
  if (isDistributed) return firstToFail(failures, namedPod) ?? deleted;
  if (isIndexed(job)) return lowestFailedIndex(snapshot, failures) ?? (job.status?.failedIndexes ? undefined : deleted);
  const named = failures.find(({ history }) => nameOf(history.pod) === namedPod);
  const isParallel = (job.spec?.parallelism ?? 1) > 1;
  // Among parallel pods, the failure that exceeded backoffLimit.
  const pastLimit = isParallel ? failures[job.spec?.backoffLimit ?? Infinity] : undefined;
  const latest = failures.at(-1);
  // A retry starts at least 10 s after a failure. If pods are missing, an older failure was not the last one.
  const hasLostPods = (job.status?.failed ?? 0) > failuresOf(snapshot).length;
  if (!named && hasLostPods && latest && failedAt - latest.at > FIRST_BACKOFF_MS) return undefined;
  // A failed Job deletes its remaining pods, but only a parallel Job has any. Otherwise the deletion caused the
  // failure.
  const isLater = latest && deleted?.reason === 'PodDeleted' && createdAt(deleted) >= latest.at;
  const isSuperseded = isLater && (!isParallel || deleted.at < failedAt);
  return named ?? pastLimit ?? (isSuperseded ? deleted : (latest ?? deleted));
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
  // Without status.failedIndexes, use the pods. An index that was retried has not failed.
  const completed = new Set(indexesIn(parseIndexRanges(job.status?.completedIndexes)));
  const latest = new Set(new Map(pods.map((history) => [indexOf(history.pod), history])).values());
  const unretried = failures.filter(
    (failure) => latest.has(failure.history) && !completed.has(indexOfFailure(failure)),
  );
  return unretried.sort((a, b) => indexOfFailure(a) - indexOfFailure(b))[0] ?? failures.at(-1);
}
