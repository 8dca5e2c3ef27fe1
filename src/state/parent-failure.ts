import { verdictOf, verdictTimeOf } from '../objects/job.ts';
import { nameOf, owningJobUid, uidOf, type Condition } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { kindOf, ownerOf } from '../objects/parent.ts';
import { counted } from '../support/text.ts';
import { childSnapshotsOf, latestChildren, restartsOf, roleText } from './children.ts';
import { failedStatus, failedWithExitCode, unexplainedFailure } from './job-failure.ts';
import { clusterReason } from './reason.ts';
import type { StatusDetails } from './report.ts';
import type { Child, Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

const MAX_RESTART_CAUSES = 5;

/** The status of a parent whose own verdict is a failure. Its Jobs only say why. */
export function parentFailedStatus(snapshot: Snapshot, verdict: Condition): JobStatus {
  if (verdict.reason === 'DeadlineExceeded') return failedStatus(snapshot, verdict);
  const status = causeOf(snapshot, verdict);
  const restarts = restartsOf(snapshot);
  return restarts > 0 ? { ...status, message: `${status.message} (after ${counted(restarts, 'restart')})` } : status;
}

export function restartDetailsOf(snapshot: Snapshot): Pick<StatusDetails, 'restartCauses' | 'unseenRestarts'> {
  const { children = [], pods } = snapshot;
  const restarts = restartsOf(snapshot);
  if (restarts === 0) return {};
  const latest = new Set(latestChildren(snapshot));
  const withPods = new Set(pods.map(({ pod }) => owningJobUid(pod)));
  const seen = children.filter((child) => !latest.has(child) && withPods.has(uidOf(child.job)));
  const first = Math.max(1, restarts - MAX_RESTART_CAUSES + 1);
  const restartCauses = Array.from({ length: restarts - first + 1 }, (_, offset) => first + offset).flatMap(
    (restart) => {
      const earlier = seen.filter((child) => child.restart === restart - 1);
      const message = failureAmong(snapshot, earlier)?.message;
      return message === undefined ? [] : { restart, message };
    },
  );
  // Without Jobs, the pods of each attempt have an owner of their own.
  const seenAttempts =
    children.length > 0
      ? new Set(seen.map(({ restart, job }) => restart ?? uidOf(job))).size
      : Math.max(0, new Set(pods.map(({ pod }) => ownerOf(pod)?.uid)).size - 1);
  return { restartCauses, unseenRestarts: Math.max(0, restarts - seenAttempts) };
}

function causeOf(snapshot: Snapshot, verdict: Condition): JobStatus {
  const { job } = snapshot;
  const { exitCode, failedJob } = job.parent ?? {};
  if (exitCode === null) return unexplainedFailure(snapshot, verdict, `the ${kindOf(job)} gives no exit code`);
  const { reason = 'Failed', message = reason } = verdict;
  if (exitCode !== undefined) return failedWithExitCode({ reason: clusterReason(reason), message }, exitCode);
  return failureAmong(snapshot, latestChildren(snapshot), failedJob) ?? unexplainedFailure(snapshot, verdict);
}

/** The failure of one attempt: that of the Job that is named, or else of the first, which usually caused the others. */
function failureAmong(snapshot: Snapshot, children: readonly Child[], failedJob?: string): JobStatus | undefined {
  const [child] = children
    .filter(({ job }) => verdictOf(job)?.type === 'Failed' && nameOf(job) === (failedJob ?? nameOf(job)))
    .sort((a, b) => (verdictTimeOf(a.job) ?? 0) - (verdictTimeOf(b.job) ?? 0));
  if (!child) return undefined;
  const snapshotOf = childSnapshotsOf(snapshot);
  const [own, verdict] = [snapshotOf(child), verdictOf(child.job) ?? {}];
  // The groups of a `--nodes` run are its ranks, and their Jobs need not fail in the order in which their pods did.
  if (snapshot.job.metadata?.annotations?.[MARK.nodes]) {
    const others = children.flatMap((other) => (other === child ? [] : snapshotOf(other).pods));
    const job = { ...child.job, metadata: snapshot.job.metadata };
    return failedStatus({ ...snapshot, job, pods: [...own.pods, ...others] }, verdict);
  }
  const status = failedStatus(own, verdict);
  const separator = status.message.startsWith('rank ') ? ',' : ':';
  return { ...status, message: `${roleText(child)}${separator} ${status.message}` };
}
