import { effectiveParallelism, mainContainerOf } from '../objects/job.ts';
import { nameOf, timeOf, trueCondition, type Job, type Pod } from '../objects/kubernetes.ts';
import { containersOf, hasEnded, indexOf, isInvented } from '../objects/pod.ts';
import { EXIT } from '../support/exit-codes.ts';
import { indexesIn, parseIndexRanges } from '../support/index-ranges.ts';
import { listed } from '../support/text.ts';
import { podContextsOf } from './pod-context.ts';
import { failureOf } from './pod-failure.ts';
import { isLive, type PodHistory } from './pod-history.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** A sidecar may quit by itself once the program has. The pod then ends, and Kubernetes starts the next one. */
const SIDECAR_QUIT_MS = 15_000;

/** A pod whose main container has exited and will not restart, while `others` keep it from ending. */
export type HeldPod = { history: PodHistory; exitCode: number; exitedAt: number; others: string[] };

export type MainExit = { status: JobStatus; heldPods: HeldPod[] };

/**
 * How the Job ended, going by its main containers alone. The Job controller neither counts nor replaces a pod that a
 * proxy keeps alive. Undefined while a main container may still run, and where the Job's own verdict is coming.
 * With `soon`, the passing of time alone will decide.
 */
export function mainExitOf(snapshot: Snapshot, now: number): MainExit | 'soon' | undefined {
  const { job, pods } = snapshot;
  const isDecided = trueCondition(job, 'FailureTarget') ?? trueCondition(job, 'SuccessCriteriaMet');
  if (job.spec?.suspend || isDecided) return undefined;
  const main = mainContainerOf(job) ?? '';
  const unfinished = pods.filter((history) => isLive(history) && !hasEnded(history.pod));
  const heldPods = unfinished
    .flatMap((history) => asHeldPod(history, main) ?? [])
    .sort((a, b) => (indexOf(a.history.pod) ?? 0) - (indexOf(b.history.pod) ?? 0) || a.exitedAt - b.exitedAt);
  if (heldPods.length === 0) return undefined;

  const failed = heldPods.filter(({ exitCode }) => exitCode !== 0);
  const [firstFailed] = failed;
  if (firstFailed && failsTheJob(job, failed, main))
    return { status: failedStatus(snapshot, firstFailed, main), heldPods };

  const remaining = remainingCompletions(job, pods);
  const mayRunMore = heldPods.length < Math.max(unfinished.length, Math.min(effectiveParallelism(job), remaining));
  if (mayRunMore) return undefined;
  const dueAt = heldPods.reduce((latest, { exitedAt }) => Math.max(latest, exitedAt), 0) + SIDECAR_QUIT_MS;
  if ((firstFailed || heldPods.length < remaining) && now < dueAt) return 'soon';
  if (firstFailed) return { status: failedStatus(snapshot, firstFailed, main), heldPods };
  return { status: statusWithoutFailure(job, heldPods, remaining - heldPods.length, main), heldPods };
}

function asHeldPod(history: PodHistory, main: string): HeldPod | undefined {
  const { pod, stoppedAt } = history;
  // A pod that is being stopped is run again, whatever its program exits with.
  if (stoppedAt !== undefined || pod.status?.reason) return undefined;
  const containers = containersOf(pod).filter(({ role }) => role === 'main');
  const container = containers.find(({ name }) => name === main);
  const exit = container?.status.state?.terminated ?? {};
  const { exitCode, finishedAt } = exit;
  if (exitCode === undefined || isInvented(exit)) return undefined;
  const policy = container?.spec.restartPolicy ?? pod.spec?.restartPolicy;
  if (policy === 'Always' || (policy === 'OnFailure' && exitCode !== 0)) return undefined;
  const others = containers.filter(({ status }) => !status.state?.terminated).map(({ name }) => name);
  return others.length > 0 ? { history, exitCode, exitedAt: timeOf(finishedAt) ?? 0, others } : undefined;
}

/** Whether the Job would fail at once if these pods ended, with no retry and whatever its other pods do. */
function failsTheJob(job: Job, failed: readonly HeldPod[], main: string): boolean {
  const { backoffLimit = 6, backoffLimitPerIndex, podFailurePolicy } = job.spec ?? {};
  // A container's own policy can come with rules that restart it on some exit codes.
  const hasOwnPolicy = (pod: Pod): boolean =>
    containersOf(pod).some(({ name, spec }) => name === main && spec.restartPolicy);
  const actions = failed
    .filter(({ history }) => !hasOwnPolicy(history.pod))
    .map(
      ({ exitCode }) =>
        podFailurePolicy?.rules?.find(({ onExitCodes: codes }) => {
          const isForMain = codes && (codes.containerName ?? main) === main;
          return isForMain && (codes.values ?? []).includes(exitCode) === (codes.operator === 'In');
        })?.action,
    );
  if (actions.includes('FailJob')) return true;
  const counted = actions.filter((action) => action !== 'Ignore').length;
  return backoffLimitPerIndex === undefined && counted > 0 && (job.status?.failed ?? 0) + counted > backoffLimit;
}

function remainingCompletions(job: Job, pods: readonly PodHistory[]): number {
  const seen = pods.filter(({ pod, stoppedAt }) => pod.status?.phase === 'Succeeded' && stoppedAt === undefined);
  const succeeded = Math.max(job.status?.succeeded ?? 0, seen.length);
  const { completions } = job.spec ?? {};
  // The pods of a work queue are not replaced once one of them has succeeded.
  if (completions === undefined) return succeeded > 0 ? 0 : effectiveParallelism(job);
  return completions - succeeded - indexesIn(parseIndexRanges(job.status?.failedIndexes)).length;
}

const stillRunning = ({ others }: HeldPod): string =>
  `${listed(others)} ${others.length === 1 ? 'keeps' : 'keep'} the pod alive`;

function failedStatus(snapshot: Snapshot, held: HeldPod, main: string): JobStatus {
  const { history, exitCode } = held;
  const failure = failureOf(history, podContextsOf(snapshot)(history));
  return {
    state: 'failed',
    reason: 'MainExited',
    message: `${failure?.message ?? `container ${main} exited with code ${exitCode}`}; ${stillRunning(held)}`,
    nextStep: failure?.nextStep,
    exit: { code: exitCode, source: 'container' },
    failedContainer: { pod: nameOf(history.pod), container: main },
  };
}

function statusWithoutFailure(job: Job, heldPods: readonly HeldPod[], unstarted: number, main: string): JobStatus {
  const exited = `container ${main} exited with code 0; ${heldPods[0] && stillRunning(heldPods[0])}`;
  const reason = 'MainExited';
  if (job.status?.failedIndexes) {
    const message = `these indexes failed: ${job.status.failedIndexes}. In the others, ${exited}`;
    return { state: 'failed', reason, message, exit: { code: 1, source: 'kjob' } };
  }
  if (unstarted <= 0)
    return { state: 'succeeded', reason, message: exited, exit: { code: EXIT.success, source: 'kjob' } };
  return {
    state: 'stuck',
    reason,
    message: `${exited}, so ${unstarted} of ${job.spec?.completions} completions cannot start`,
    nextStep: 'Raise the parallelism to the completions, or make the other container a native sidecar.',
    exit: { code: EXIT.cannotStart, source: 'kjob' },
  };
}
