import { lastSeen } from '../objects/event.ts';
import { externalControllerOf, typedNameOf, verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, owningJobUid, timeOf, trueCondition, uidOf } from '../objects/kubernetes.ts';
import { kindOf } from '../objects/parent.ts';
import { hasEnded } from '../objects/pod.ts';
import { activeStatus, FINISHING, NO_POD_YET, RUNNING, SLOW_START_MS, withoutPods } from './active.ts';
import { childSnapshotsOf, isDeleted, latestChildren, restartsOf, roleText } from './children.ts';
import { podContextsOf } from './pod-context.ts';
import { isLive } from './pod-history.ts';
import { INVALID_IMAGE, podWaitOf } from './pod-waiting.ts';
import type { Child, Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** The reasons of the events with which the controllers report an object that the server refused. */
const CREATION_FAILED = /CreationFailed$|^FailedToCreate/;

/** The status of a parent that is neither suspended nor finished: that of its Jobs and other pods, taken together. */
export function parentActiveStatus(snapshot: Snapshot, now: number): JobStatus {
  const { job } = snapshot;
  const children = latestChildren(snapshot).filter((child) => !isDeleted(child));
  const snapshotOf = childSnapshotsOf(snapshot);
  const statuses = children
    .filter((child) => !verdictOf(child.job) && !child.job.spec?.suspend)
    .map((child) => labelled(roleText(child), activeStatus(snapshotOf(child), now)))
    .concat(waitsOfOtherPods(snapshot, now));
  const recheckAt = statuses.reduce((first, status) => Math.min(first, status.recheckAt ?? first), Infinity);
  const recheck = Number.isFinite(recheckAt) ? { recheckAt } : {};
  const worst = mostSevere(statuses);
  const progress = job.parent?.progress;
  const working = statuses.filter(({ state }) => state === 'running');
  if (progress ? progress.state === 'starting' : working.length === 0) {
    if (worst) return { ...worst, state: worst.state === 'running' ? 'starting' : worst.state, ...recheck };
    const waiting = statuses.find(({ state }) => state !== 'running');
    if (!progress) return waiting ? { ...waiting, ...recheck } : withoutActiveJobs(snapshot, children, now);
    return (!waiting && refusal(snapshot)) || { ...NO_POD_YET, message: progress.message, ...recheck };
  }
  if (worst?.state === 'running') return { ...worst, ...recheck };
  if (worst)
    return { ...worst, state: 'running', reason: worst.state === 'stuck' ? 'PodStuck' : 'Running', ...recheck };
  const isFinishing = !progress && working.every(({ reason }) => reason === 'Finishing');
  return isFinishing ? FINISHING : { ...RUNNING, message: progress?.message ?? '', ...recheck };
}

function labelled(label: string, status: JobStatus): JobStatus {
  return status.message && status.reason !== 'Finishing'
    ? { ...status, message: `${label}: ${status.message}` }
    : status;
}

/** Of those that have something to explain. */
function mostSevere(statuses: readonly JobStatus[]): JobStatus | undefined {
  const explained = statuses.filter(({ message, reason }) => message && reason !== 'Finishing');
  return (
    explained.find(({ reason }) => reason === INVALID_IMAGE) ??
    explained.find(({ state, reason }) => state === 'stuck' || reason === 'PodStuck') ??
    explained[0]
  );
}

function waitsOfOtherPods(snapshot: Snapshot, now: number): JobStatus[] {
  const contextOf = podContextsOf(snapshot);
  return snapshot.pods
    .filter((history) => owningJobUid(history.pod) === undefined && isLive(history) && !hasEnded(history.pod))
    .flatMap((history) => {
      const wait = podWaitOf(history, contextOf(history), now);
      return wait ? labelled(`pod ${nameOf(history.pod)}`, wait) : [];
    });
}

function withoutActiveJobs(snapshot: Snapshot, children: readonly Child[], now: number): JobStatus {
  const { job, access } = snapshot;
  if (externalControllerOf(job) !== undefined || access.pods === 'forbidden') return withoutPods(snapshot);
  const verdicts = children.map((child) => verdictOf(child.job)?.type);
  // The controller is about to restart it, to end it, or to start a group that has waited for these.
  if (verdicts.includes('Failed')) return FINISHING;
  if (verdicts.includes('Complete')) return refusal(snapshot) ?? RUNNING;
  if (children.length > 0) return NO_POD_YET;
  const refused = refusal(snapshot);
  if (refused) return refused;
  if (restartsOf(snapshot) > 0) return { state: 'starting', reason: 'Restarting', message: '' };
  const dueAt = (timeOf(job.metadata?.creationTimestamp) ?? 0) + SLOW_START_MS;
  if (now < dueAt) return { ...NO_POD_YET, recheckAt: dueAt };
  return { ...NO_POD_YET, message: `waiting for the ${kindOf(job)} controller to create its Jobs` };
}

/** A controller that cannot create a child says so only in an event. */
function refusal({ job, events, pods, workload }: Snapshot): JobStatus | undefined {
  const event = events.findLast(
    ({ involvedObject, reason = '' }) => involvedObject?.uid === uidOf(job) && CREATION_FAILED.test(reason),
  );
  const newestPodAt = timeOf(pods.at(-1)?.pod.metadata?.creationTimestamp) ?? 0;
  // Trainer reports one such error at each eviction, and recovers at the next admission.
  const admittedAt = timeOf(trueCondition(workload, 'Admitted')?.lastTransitionTime) ?? 0;
  const seenAt = (event && lastSeen(event)) ?? 0;
  if (!event || seenAt <= newestPodAt || seenAt < admittedAt) return undefined;
  return {
    state: 'stuck',
    reason: 'FailedCreate',
    message: `its controller cannot create what it needs: ${event.message}`,
    nextStep: `Correct the manifest, or see more with: kubectl describe ${typedNameOf(job)} -n ${namespaceOf(job)}`,
  };
}
