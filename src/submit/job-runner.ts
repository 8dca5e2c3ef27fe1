import type { Cluster } from '../cluster/cluster.ts';
import { withUndelivered, type Ending } from '../events/ending.ts';
import type { EndEvent, JobEvent } from '../events/events.ts';
import { refOf } from '../events/job-ref.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { pointOf, restartAttemptOf, typedNameOf } from '../objects/job.ts';
import type { Job } from '../objects/kubernetes.ts';
import { AbortScope, onAbort } from '../support/abort.ts';
import { explain } from '../support/errors.ts';
import { reportFromJobAlone } from '../track/tracked-job.ts';
import { endingFromError, endingFromReport } from '../wait/endings.ts';
import type { FollowResult } from '../wait/follow-job.ts';
import type { WaitGroup } from '../wait/wait-group.ts';
import { JobCleanUp, type Followed } from './job-clean-up.ts';
import type { RunOptions } from './options.ts';
import {
  endingAfterFailedRestart,
  hasRestartsLeft,
  needsRestart,
  restart,
  restartNotice,
  unattendedNotice,
} from './restart.ts';
import { SharedCode } from './shared-code.ts';
import type { SlotTask } from './slots.ts';
import { submit, type SubmitOptions, type SubmitResult } from './submit.ts';

/** How long a create or a delete may go on after Ctrl-C. */
const GRACE_MS = 10_000;

/** `deferred`: the Job's clean-up waits for the end of the run. */
export type JobRun = { planned: PlannedJob; end: EndEvent; deferred?: Followed };

/** Takes each Job of a run from its submission to its clean-up. */
export class JobRunner {
  readonly #cluster: Cluster;
  readonly #group: WaitGroup;
  readonly #options: RunOptions;
  readonly #createSignal: AbortSignal;
  readonly #cleanUp: JobCleanUp;
  readonly #sharedCode: SharedCode;
  readonly #startedAt: string;

  constructor(cluster: Cluster, group: WaitGroup, options: RunOptions) {
    this.#cluster = cluster;
    this.#group = group;
    this.#options = options;
    this.#sharedCode = new SharedCode(cluster, (message) => this.#emit({ type: 'notice', job: null, message }));
    this.#startedAt = new Date(cluster.clock.now()).toISOString();
    this.#createSignal = withGracePeriod(cluster, group.signal);
    // `--timeout` and `--fail-fast` stop submissions, but not the clean-up.
    this.#cleanUp = new JobCleanUp(cluster, options, withGracePeriod(cluster, options.wait.signal));
  }

  taskFor(planned: PlannedJob): SlotTask<JobRun> {
    let job: Job | undefined;
    return {
      start: async () => {
        const submitted = await this.#submit(planned);
        job = submitted.job;
        return async () => ({ planned, ...(await this.#followAndCleanUp(planned, submitted)) });
      },
      onError: (error) => {
        const ending = endingFromError(error, job ? reportFromJobAlone(this.#cluster, job) : null);
        const params = pointOf(planned.job)?.params;
        return { planned, end: { type: 'end', job: refOf(job ?? planned.job), ending, params } };
      },
    };
  }

  /** Writes the run's files, and does the clean-up that waited for them. Resolves to the final ends. */
  async finish(runs: readonly JobRun[]): Promise<EndEvent[]> {
    const unwritten = this.#options.delivery.writeFiles(runs.map(({ end }) => end));
    const finishOne = async ({ end, deferred }: JobRun): Promise<EndEvent> => {
      const ending = withUndelivered(end.ending, unwritten);
      return { ...end, ending: deferred ? await this.#cleanUp.run({ ...deferred, ending }) : ending };
    };
    return Promise.all(runs.map(finishOne));
  }

  async #submit(planned: PlannedJob): Promise<SubmitResult> {
    this.#group.signal.throwIfAborted();
    const submitted = await submit(this.#cluster, planned, await this.#submitOptions());
    const { job, action } = submitted;
    if (action === 'replaced') {
      this.#emit({ type: 'notice', job: null, message: `replacing ${typedNameOf(job)}, which had failed` });
    }
    this.#emit({ type: 'created', job: refOf(job), reattached: action === 'reattached', created: job });
    return submitted;
  }

  async #submitOptions(): Promise<SubmitOptions> {
    return {
      names: this.#options.names,
      submittedAt: this.#startedAt,
      submittedBy: await this.#options.submittedBy,
      signal: this.#group.signal,
      graceSignal: this.#createSignal,
      sharedCode: this.#sharedCode,
      onNotice: (message) => this.#emit({ type: 'notice', job: null, message }),
    };
  }

  /** Follows the Job, and with `--nodes --retries` each that takes its place. Resolves to the last. */
  async #followAttempts(planned: PlannedJob, first: Job): Promise<FollowResult & { job: Job }> {
    for (let job = first; ;) {
      const result = await this.#group.follow(job);
      // The earlier attempts ran, so one that waits is not deleted as if the run had never started.
      const followed = { ...result, job, neverStarted: result.neverStarted && restartAttemptOf(job) === 0 };
      if (
        result.ending.disposition === 'leftInCluster' &&
        !this.#options.cleanUp.rm &&
        hasRestartsLeft(planned.job, job)
      ) {
        this.#emit({
          type: 'notice',
          job: refOf(job),
          message: unattendedNotice(this.#options.names),
          isWarning: true,
        });
      }
      if (this.#group.signal.aborted || !needsRestart(planned.job, job, result)) return followed;
      this.#emit({ type: 'notice', job: refOf(job), message: restartNotice(planned.job, job, result.ending) });
      try {
        const next = await restart(this.#cluster, planned, job, await this.#submitOptions());
        job = next.job;
        this.#emit({ type: 'created', job: refOf(job), reattached: next.action === 'reattached', created: job });
      } catch (error) {
        this.#emit({ type: 'error', job: refOf(job), message: `the ranks were not restarted: ${explain(error)}` });
        return { ...followed, ending: endingAfterFailedRestart(result.ending, error) };
      }
    }
  }

  async #followAndCleanUp(planned: PlannedJob, { job, action }: SubmitResult): Promise<Omit<JobRun, 'planned'>> {
    if (this.#options.detach)
      return { end: { type: 'end', job: refOf(job), ending: detachedEnding(this.#cluster, job) } };
    const followed = { ...(await this.#followAttempts(planned, job)), submittedNow: action !== 'reattached' };
    const endWith = (ending: Ending): EndEvent => ({ type: 'end', job: refOf(followed.job), ending });
    if (this.#cleanUp.mustWait(followed)) return { end: endWith(followed.ending), deferred: followed };
    return { end: endWith(await this.#cleanUp.run(followed)) };
  }

  #emit(event: JobEvent): void {
    void this.#options.wait.sink(event);
  }
}

function detachedEnding(cluster: Cluster, job: Job): Ending {
  const ending = endingFromReport(reportFromJobAlone(cluster, job));
  return { ...ending, reason: 'Detached', message: '', nextStep: null, exitCode: 0, exitCodeSource: 'kjob' };
}

function withGracePeriod({ clock }: Cluster, signal: AbortSignal): AbortSignal {
  const scope = new AbortScope();
  onAbort(signal, () => clock.setTimer(GRACE_MS, () => scope.abort(signal.reason)));
  return scope.signal;
}
