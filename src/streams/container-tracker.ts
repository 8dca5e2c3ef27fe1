import type { Cluster } from '../cluster/cluster.ts';
import type { EventSink } from '../events/events.ts';
import type { Target } from '../kinds/kind.ts';
import type { Pod } from '../objects/kubernetes.ts';
import { argumentFor, typedName } from '../state/names.ts';
import { isEnd, type JobReport } from '../state/report.ts';
import { AbortScope } from '../support/abort.ts';
import { UserError } from '../support/errors.ts';
import type { TrackedJob } from '../track/tracked-job.ts';
import { Tracker } from '../track/tracker.ts';
import { WatchFeed } from '../track/watch-feed.ts';
import { setDeadline } from '../wait/deadline.ts';
import { endingFromGiveUp } from '../wait/endings.ts';
import { timedOut } from '../wait/errors.ts';
import type { WaitLimits } from '../wait/limits.ts';
import { waitForOutcome, type Outcome } from '../wait/outcome.ts';
import {
  checkContainerName,
  chooseJob,
  runningContainerIn,
  type ContainerChoice,
  type RunningContainer,
} from './container-choice.ts';
import { NoRunningPod } from './errors.ts';

const NO_LIMITS: WaitLimits = { timeoutMs: Infinity, queueTimeoutMs: Infinity, stuckTimeoutMs: Infinity };

/** The limits apply to each wait for a running container. */
export type ContainerWaitOptions = { sink: EventSink; limits: WaitLimits; signal: AbortSignal };

/** Knows which pod of a target is the current one, across retries and preemptions. */
export class ContainerTracker {
  readonly tracked: TrackedJob;
  readonly #tracker: Tracker;
  readonly #choice: ContainerChoice;
  readonly #limits: WaitLimits;

  static async start(
    cluster: Cluster,
    target: Target,
    wanted: ContainerChoice,
    { sink, limits, signal }: ContainerWaitOptions,
  ): Promise<ContainerTracker> {
    const { job, choice } = chooseJob(target, wanted);
    const scope = { namespace: target.namespace, jobs: [job] };
    const tracker = new Tracker({ cluster, scope, feed: WatchFeed, signal, sink });
    try {
      await tracker.start();
      return new ContainerTracker(tracker, await tracker.track(job), choice, limits);
    } catch (error) {
      tracker.stop();
      throw error;
    }
  }

  constructor(tracker: Tracker, tracked: TrackedJob, choice: ContainerChoice, limits: WaitLimits) {
    this.#tracker = tracker;
    this.tracked = tracked;
    this.#choice = choice;
    this.#limits = limits;
  }

  get current(): RunningContainer | undefined {
    return isEnd(this.tracked.report.state) ? undefined : runningContainerIn(this.tracked, this.#pods, this.#choice);
  }

  /** Rejects with `NoRunningPod` once none can come, or at a limit. */
  async waitForRunning(signal: AbortSignal): Promise<RunningContainer> {
    const { current } = this;
    if (current) return current;
    const scope = new AbortScope(signal, this.#tracker.signal);
    const failed = this.#waitForOutcome(this.#limits, scope.signal).then((outcome) => {
      throw noRunningPod(outcome, this.tracked.report);
    });
    return Promise.race([this.#nextRunning(scope.signal), failed]).finally(() => scope.close());
  }

  async waitForEnd(signal: AbortSignal): Promise<JobReport> {
    await this.#waitForOutcome(NO_LIMITS, signal);
    return this.tracked.report;
  }

  stop(): void {
    this.#tracker.stop();
  }

  get #pods(): Pod[] {
    return this.tracked.pods.flatMap(({ pod, gone }) => (gone ? [] : pod));
  }

  async #nextRunning(signal: AbortSignal): Promise<RunningContainer> {
    const { tracked } = this;
    for (; ; await tracked.changed.wait(signal)) {
      const { current } = this;
      if (current) return current;
      checkContainerName(this.#pods, this.#choice);
      checkCanRun(tracked, this.#choice);
    }
  }

  async #waitForOutcome(limits: WaitLimits, signal: AbortSignal): Promise<Outcome> {
    const tracker = this.#tracker;
    const { clock } = tracker.cluster;
    const timeout = new AbortScope();
    const cancel = setDeadline(clock, clock.now() + limits.timeoutMs, () => timeout.abort(timedOut(limits.timeoutMs)));
    const nothingElse = { failFast: false, logs: undefined, wantsLastLines: false, wantsResults: false, sink() {} };
    const options = { ...nothingElse, until: 'end', limits, signal } as const;
    const context = { tracker, options, stopWaiting: timeout.signal, mayDelete: false };
    return waitForOutcome(this.tracked, context).finally(cancel);
  }
}

function checkCanRun({ report, podAccess }: TrackedJob, { index = -1 }: ContainerChoice): void {
  if (podAccess === 'forbidden') {
    throw new UserError(`you may not list pods in namespace ${report.namespace}`, {
      nextStep: 'Ask for that permission.',
    });
  }
  const group = report.indexes.find(({ ranges }) => ranges.some(([first, last]) => first <= index && index <= last));
  if (group?.outcome !== 'succeeded' && group?.outcome !== 'failed') return;
  throw new NoRunningPod(`index ${index} of job/${report.name} has ${group.outcome}, so it has no running pod`, {
    nextStep: `See what it printed with: kubectl kjob logs ${report.name} --index ${index} -n ${report.namespace}`,
  });
}

function noRunningPod(outcome: Outcome, report: JobReport): NoRunningPod {
  const { namespace, state } = report;
  if (outcome.kind === 'gaveUp') {
    const { message, nextStep, exitCode } = endingFromGiveUp(outcome.giveUp, report);
    return new NoRunningPod(`${typedName(report)} has no running pod: ${message}`, {
      nextStep: nextStep ?? undefined,
      exitCode,
    });
  }
  if (state === 'deleted') return new NoRunningPod(`${typedName(report)} was deleted, so it has no running pod`, {});
  return new NoRunningPod(`${typedName(report)} has ${state}, so it has no running pod`, {
    nextStep: `See what it printed with: kubectl kjob logs ${argumentFor(report)} -n ${namespace}`,
  });
}
