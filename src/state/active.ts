import { effectiveParallelism, externalControllerOf, mainContainerOf } from '../objects/job.ts';
import { nameOf, timeOf, trueCondition, type Job } from '../objects/kubernetes.ts';
import { hasEnded, indexOf } from '../objects/pod.ts';
import { countedFailures } from './deciding-failure.ts';
import { isIgnoredFailure } from './failure-policy.ts';
import { lingeringSidecar } from './lingering-sidecar.ts';
import { podContextsOf } from './pod-context.ts';
import { podCreationFailure } from './pod-creation.ts';
import { messageInFull } from './pod-exit.ts';
import { isLive, type PodHistory } from './pod-history.ts';
import { replacementWaits } from './pod-replacement.ts';
import { INVALID_IMAGE, isRunningWork, podWaitOf } from './pod-waiting.ts';
import type { Reason } from './reason.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus, PodWait } from './status.ts';

/** Normal start-up steps get a message only if they take longer than this. */
export const SLOW_START_MS = 15_000;
const SLOW_START_MESSAGES = new Map<Reason, string>([
  ['NoPodYet', 'waiting for the Job controller to create a pod'],
  ['PodStarting', 'waiting for its pod to start'],
]);
export const RUNNING: JobStatus = { state: 'running', reason: 'Running', message: '' };
export const FINISHING: JobStatus = { ...RUNNING, reason: 'Finishing', message: 'finishing' };
export const NO_POD_YET: JobStatus = { state: 'starting', reason: 'NoPodYet', message: '' };

/** The status of a Job that is neither suspended nor finished. */
export function activeStatus(snapshot: Snapshot, now: number): JobStatus {
  const status = statusFromPods(snapshot, now);
  const slowMessage = SLOW_START_MESSAGES.get(status.reason);
  if (status.message || slowMessage === undefined || snapshot.access.pods !== 'readable') return status;
  const since = [
    snapshot.job.status?.startTime ?? snapshot.job.metadata?.creationTimestamp,
    snapshot.pods.at(-1)?.pod.metadata?.creationTimestamp,
  ];
  const dueAt = Math.max(...since.map((time) => timeOf(time) ?? 0)) + SLOW_START_MS;
  return now < dueAt ? { ...status, recheckAt: dueAt } : { ...status, message: slowMessage };
}

function statusFromPods(snapshot: Snapshot, now: number): JobStatus {
  const { job } = snapshot;
  if (trueCondition(job, 'FailureTarget') ?? trueCondition(job, 'SuccessCriteriaMet')) return FINISHING;
  const unfinished = snapshot.pods.filter((history) => isLive(history) && !hasEnded(history.pod));
  const jobWaits = [
    podCreationFailure(snapshot, unfinished.length) ?? [],
    replacementWaits(snapshot, unfinished.length, now),
  ].flat();
  if (unfinished.length === 0) return mostSevere(jobWaits) ?? withoutPods(snapshot);
  const contextOf = podContextsOf(snapshot);
  const main = mainContainerOf(job);
  const waits = unfinished.flatMap((history) => {
    const wait = podWaitOf(history, contextOf(history), now);
    return wait ? [{ ...wait, pod: labelOf(history) }] : [];
  });
  const worst = mostSevere([...jobWaits.map((wait) => ({ ...wait, pod: undefined })), ...waits]);
  const working = unfinished.filter(({ pod }) => isRunningWork(pod, main));
  if (working.length === 0 && worst) return worst;
  if (working.length === 0) return unfinished.length < effectiveParallelism(job) ? RUNNING : FINISHING;
  if (!worst?.message) return { ...RUNNING, recheckAt: worst?.recheckAt, ...lingeringSidecar(job, working, now) };
  const message = [worst.pod, worst.message].filter(Boolean).join(': ');
  const { state, nextStep, details, recheckAt } = worst;
  return { ...RUNNING, reason: state === 'stuck' ? 'PodStuck' : 'Running', message, nextStep, details, recheckAt };
}

function mostSevere<W extends PodWait>(waits: W[]): W | undefined {
  return (
    waits.find(({ reason }) => reason === INVALID_IMAGE) ??
    waits.find(({ state }) => state === 'stuck') ??
    waits.find(({ state, message }) => state === 'starting' && message) ??
    waits.find(({ state }) => state === 'starting') ??
    waits[0]
  );
}

const labelOf = ({ pod }: PodHistory): string => `pod ${indexOf(pod) ?? nameOf(pod)}`;

/** A Job can have no pod for any length of time: at first, between retries, or if its pods run elsewhere. */
export function withoutPods(snapshot: Snapshot): JobStatus {
  const { job, access, workload, pods } = snapshot;
  const { active = 0, ready = active, succeeded = 0, failed = 0, uncountedTerminatedPods } = job.status ?? {};
  const manager = externalControllerOf(job);
  if (manager !== undefined || access.pods !== 'readable') {
    const cluster = workload?.status?.clusterName;
    const message = manager ? `its pods run elsewhere, ${cluster ? `on cluster ${cluster}` : `under ${manager}`}` : '';
    const cause = { message, details: { runsElsewhere: manager !== undefined } };
    const uncounted = Object.values(uncountedTerminatedPods ?? {}).flat().length;
    if (ready > 0 || succeeded > 0 || uncounted > 0) return { ...RUNNING, ...cause };
    return active === 0 && failed > 0 ? { ...FINISHING, ...cause } : { ...NO_POD_YET, ...cause };
  }
  const lastPod = pods.at(-1)?.pod;
  if (lastPod?.status?.phase === 'Failed' && isIgnoredFailure(job, lastPod)) {
    return { state: 'starting', reason: 'BackingOff', message: 'a new pod comes after a pause' };
  }
  const failures = countedFailures(snapshot);
  const latest = failures.at(-1);
  const done = Math.max(succeeded, pods.filter(({ pod }) => pod.status?.phase === 'Succeeded').length);
  if (pods.at(-1)?.pod.status?.phase === 'Succeeded' || (!latest && done > 0))
    return done >= (job.spec?.completions ?? 1) ? FINISHING : RUNNING;
  if (!latest) return NO_POD_YET;
  if (!hasRetryLeft(job, failures.length, latest.history) || latest.history.stoppedAt !== undefined) {
    return latest.exit ? FINISHING : NO_POD_YET;
  }
  return { state: 'starting', reason: 'BackingOff', message: `${messageInFull(latest)}; retrying` };
}

/** The Job controller counts a failure a moment after the pod shows it. */
function hasRetryLeft(job: Job, failuresSeen: number, { pod }: PodHistory): boolean {
  const { backoffLimit = 6, backoffLimitPerIndex } = job.spec ?? {};
  if (backoffLimitPerIndex !== undefined) return backoffLimitPerIndex > 0 && indexOf(pod) !== null;
  return Math.max(failuresSeen, job.status?.failed ?? 0) <= backoffLimit;
}
