import { lastSeen } from '../objects/event.ts';
import { externalControllerOf, mainContainerOf, effectiveParallelism } from '../objects/job.ts';
import { nameOf, timeOf, trueCondition, uidOf, type Job, type KubeEvent } from '../objects/kubernetes.ts';
import { containersOf, hasEnded, indexOf } from '../objects/pod.ts';
import { listed } from '../support/text.ts';
import { countedFailures } from './deciding-failure.ts';
import { isLive, type PodHistory } from './pod-history.ts';
import { INVALID_IMAGE, runsWork, waitOf, type PodWait } from './pod-waiting.ts';
import type { Reason } from './reason.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** Containers that end together are seen to end a moment apart. */
const SIDECAR_GRACE_MS = 5000;
/** These steps are not worth a word unless they take longer than usual. */
const USUAL_START_MS = 15_000;
const SLOW_START = new Map<Reason, string>([
  ['NoPodYet', 'waiting for the Job controller to make a pod'],
  ['PodStarting', 'waiting for its pod to start'],
]);
const RUNNING: JobStatus = { state: 'running', reason: 'Running', message: '' };
const FINISHING: JobStatus = { ...RUNNING, reason: 'Finishing', message: 'finishing' };
const NO_POD_YET: JobStatus = { state: 'starting', reason: 'NoPodYet', message: '' };

/** The standing of a Job that is free to run and has no verdict. */
export function activeStatus(snapshot: Snapshot, now: number): JobStatus {
  const standing = statusFromPods(snapshot, now);
  const words = SLOW_START.get(standing.reason);
  if (standing.message || words === undefined || snapshot.access.pods !== 'readable') return standing;
  const since = [
    snapshot.job.status?.startTime ?? snapshot.job.metadata?.creationTimestamp,
    snapshot.pods.at(-1)?.pod.metadata?.creationTimestamp,
  ];
  const dueAt = Math.max(...since.map((time) => timeOf(time) ?? 0)) + USUAL_START_MS;
  return now < dueAt ? { ...standing, recheckAt: dueAt } : { ...standing, message: words };
}

function statusFromPods(snapshot: Snapshot, now: number): JobStatus {
  const { job } = snapshot;
  if (trueCondition(job, 'FailureTarget') ?? trueCondition(job, 'SuccessCriteriaMet')) return FINISHING;
  const open = snapshot.pods.filter((history) => isLive(history) && !hasEnded(history.pod));
  const refusal = podRefusal(snapshot, open.length);
  if (open.length === 0) return refusal ?? withoutPods(snapshot);
  const eventsOf = eventsByObject(snapshot.events);
  const main = mainContainerOf(job);
  const waits = open.flatMap((history) => {
    const wait = waitOf(history, eventsOf.get(uidOf(history.pod)) ?? [], main);
    return wait ? [{ ...wait, pod: labelOf(history) }] : [];
  });
  const worst = mostPressing([...(refusal ? [{ ...refusal, pod: undefined }] : []), ...waits]);
  const working = open.filter(({ pod }) => runsWork(pod, main));
  if (working.length === 0 && worst) return worst;
  if (working.length === 0) return open.length < effectiveParallelism(job) ? RUNNING : FINISHING;
  if (!worst?.message) return lingeringSidecar(job, working, now) ?? RUNNING;
  const message = [worst.pod, worst.message].filter(Boolean).join(': ');
  if (worst.state === 'stuck') return { ...RUNNING, reason: 'PodStuck', message, nextStep: worst.nextStep };
  return { ...RUNNING, message };
}

export function eventsByObject(events: readonly KubeEvent[]): Map<string, KubeEvent[]> {
  const groups = new Map<string, KubeEvent[]>();
  for (const event of events) {
    const uid = event.involvedObject?.uid ?? '';
    if (!groups.get(uid)?.push(event)) groups.set(uid, [event]);
  }
  return groups;
}

function mostPressing<W extends PodWait>(waits: W[]): W | undefined {
  return (
    waits.find(({ reason }) => reason === INVALID_IMAGE) ??
    waits.find(({ state }) => state === 'stuck') ??
    waits.find(({ state, message }) => state === 'starting' && message) ??
    waits.find(({ state }) => state === 'starting') ??
    waits[0]
  );
}

const labelOf = ({ pod }: PodHistory): string => `pod ${indexOf(pod) ?? nameOf(pod)}`;

/** A pod that admission refuses never exists, so only the Job's events tell of it. */
function podRefusal({ job, events, pods }: Snapshot, openPods: number): PodWait | undefined {
  const own = events.filter(({ involvedObject }) => involvedObject?.uid === uidOf(job));
  const event = own.findLast(({ reason }) => reason === 'FailedCreate' || reason === 'SuccessfulCreate');
  const wanted = Math.min(
    effectiveParallelism(job),
    (job.spec?.completions ?? Infinity) - (job.status?.succeeded ?? 0),
  );
  if (event?.reason !== 'FailedCreate' || Math.max(openPods, job.status?.active ?? 0) >= wanted) return undefined;
  const newestPodAt = timeOf(pods.at(-1)?.pod.metadata?.creationTimestamp) ?? 0;
  if ((lastSeen(event) ?? Infinity) < newestPodAt) return undefined;
  // Each try names a new pod, which would make every repeat look like news.
  const message = (event.message ?? '').replace(/^.*?Error creating: (pods? "[^"]*" is (forbidden|invalid): )?/i, '');
  if (/exceeded quota|resourcequotas/.test(message)) {
    return { state: 'starting', reason: 'ResourceQuotaFull', message: `waiting for room in the namespace: ${message}` };
  }
  const nextStep = message.includes('PodSecurity') ? 'Try --restricted.' : 'Correct the pod template.';
  return { state: 'stuck', reason: 'FailedCreate', message: `its pod is refused: ${message}`, nextStep };
}

/** "No pod" is normal for any length of time: before the first, between retries, and where pods run elsewhere. */
function withoutPods(snapshot: Snapshot): JobStatus {
  const { job, access, workload, pods } = snapshot;
  const { active = 0, ready = active, succeeded = 0, failed = 0, uncountedTerminatedPods } = job.status ?? {};
  const manager = externalControllerOf(job);
  if (manager !== undefined || access.pods !== 'readable') {
    const cluster = workload?.status?.clusterName;
    const message = manager ? `its pods run elsewhere, ${cluster ? `on cluster ${cluster}` : `under ${manager}`}` : '';
    const elsewhere = manager ? { message, details: { runsElsewhere: true } } : {};
    const uncounted = Object.values(uncountedTerminatedPods ?? {}).flat().length;
    if (ready > 0 || succeeded > 0 || uncounted > 0) return { ...RUNNING, ...elsewhere };
    return active === 0 && failed > 0 ? { ...FINISHING, message, ...elsewhere } : { ...NO_POD_YET, ...elsewhere };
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
  return { state: 'starting', reason: 'BackingOff', message: `${latest.message}; retrying` };
}

/** The Job controller counts a failure a moment after the pod shows it. */
function hasRetryLeft(job: Job, failuresSeen: number, { pod }: PodHistory): boolean {
  const { backoffLimit = 6, backoffLimitPerIndex } = job.spec ?? {};
  if (backoffLimitPerIndex !== undefined) return backoffLimitPerIndex > 0 && indexOf(pod) !== null;
  return Math.max(failuresSeen, job.status?.failed ?? 0) <= backoffLimit;
}

function lingeringSidecar(job: Job, working: readonly PodHistory[], now: number): JobStatus | undefined {
  const main = mainContainerOf(job);
  for (const { pod } of working) {
    const containers = containersOf(pod).filter(({ role }) => role === 'main');
    const exit = containers.find(({ name }) => name === main)?.status.state?.terminated;
    if (!exit) continue;
    const dueAt = (timeOf(exit.finishedAt) ?? 0) + SIDECAR_GRACE_MS;
    if (now < dueAt) return { ...RUNNING, recheckAt: dueAt };
    const others = listed(containers.filter(({ status }) => status.state?.running).map(({ name }) => name));
    return {
      state: 'running',
      reason: 'SidecarStillRunning',
      message: `container ${main} has ended with exit code ${exit.exitCode ?? 'unknown'}, but ${others} keeps the pod alive`,
      nextStep:
        'If that is a sidecar, move it to initContainers with restartPolicy: Always (Kubernetes 1.29 or later).',
    };
  }
  return undefined;
}
