import type { Cluster } from '../cluster/cluster.ts';
import type { Ending } from '../events/ending.ts';
import type { EndEvent, JobEvent } from '../events/events.ts';
import { refOf } from '../events/job-ref.ts';
import type { PlannedJob } from '../manifest/plan.ts';
import { pointOf } from '../objects/job.ts';
import { nameOf, type Job } from '../objects/kubernetes.ts';
import { AbortScope, onAbort } from '../support/abort.ts';
import { explain } from '../support/errors.ts';
import { Interruption } from '../support/host.ts';
import { reportFromJobAlone } from '../track/tracked-job.ts';
import { endingFromError, endingFromReport } from '../wait/endings.ts';
import type { FollowResult } from '../wait/follow-job.ts';
import type { WaitGroup } from '../wait/wait-group.ts';
import { decideCleanUp, type CleanUpFacts } from './clean-up.ts';
import type { RunOptions } from './options.ts';
import type { SlotTask } from './slots.ts';
import { submit, type SubmitResult } from './submit.ts';

/** How long a create or a delete may go on after Ctrl-C. */
const GRACE_MS = 10_000;

/** `deleteLater`: the Job is to be deleted once `beforeCleanUp` allows it. */
export type JobRun = { planned: PlannedJob; end: EndEvent; deleteLater?: Job };

/** Takes each Job of a run from its submission to its clean-up. */
export class JobRunner {
  readonly #cluster: Cluster;
  readonly #group: WaitGroup;
  readonly #options: RunOptions;
  readonly #createSignal: AbortSignal;
  /** `--timeout` and `--fail-fast` stop submissions, but not the clean-up. */
  readonly #deleteSignal: AbortSignal;

  constructor(cluster: Cluster, group: WaitGroup, options: RunOptions) {
    this.#cluster = cluster;
    this.#group = group;
    this.#options = options;
    this.#createSignal = withGracePeriod(cluster, group.signal);
    this.#deleteSignal = withGracePeriod(cluster, options.wait.signal);
  }

  taskFor(planned: PlannedJob): SlotTask<JobRun> {
    let job: Job | undefined;
    return {
      start: async () => {
        const submitted = await this.#submit(planned);
        job = submitted.job;
        return async () => ({ planned, ...(await this.#followAndCleanUp(submitted)) });
      },
      onError: (error) => {
        const ending = endingFromError(error, job ? reportFromJobAlone(this.#cluster, job) : null);
        const params = pointOf(planned.job)?.params;
        return { planned, end: { type: 'end', job: refOf(job ?? planned.job), ending, params } };
      },
    };
  }

  /** Resolves to whether the Job is deleted. */
  async delete(job: Job): Promise<boolean> {
    try {
      await this.#cluster.delete('jobs', job, this.#deleteSignal);
      return true;
    } catch (error) {
      const cause = error instanceof Interruption ? 'the server did not answer' : explain(error);
      this.#emit({ type: 'error', job: refOf(job), message: `job/${nameOf(job)} was not deleted: ${cause}` });
      return false;
    }
  }

  async #submit(planned: PlannedJob): Promise<SubmitResult> {
    const { signal } = this.#group;
    signal.throwIfAborted();
    const submitted = await submit(this.#cluster, planned, {
      reattach: this.#options.reattach,
      replaceFailed: this.#options.replaceFailed,
      submittedBy: await this.#options.submittedBy,
      signal,
      graceSignal: this.#createSignal,
      onNotice: (message) => this.#emit({ type: 'notice', job: null, message }),
    });
    const { job, action } = submitted;
    if (action === 'replaced') {
      this.#emit({ type: 'notice', job: null, message: `replacing job/${nameOf(job)}, which had failed` });
    }
    this.#emit({ type: 'created', job: refOf(job), reattached: action === 'reattached', created: job });
    return submitted;
  }

  async #followAndCleanUp({ job, action }: SubmitResult): Promise<Omit<JobRun, 'planned'>> {
    const { detach, cleanUp, beforeCleanUp } = this.#options;
    const endWith = (ending: Ending): EndEvent => ({ type: 'end', job: refOf(job), ending });
    if (detach) return { end: endWith(detachedEnding(this.#cluster, job)) };
    const followed = await this.#group.follow(job);
    const { ending } = followed;
    const facts = cleanUpFacts(followed, action !== 'reattached');
    const disposition = decideCleanUp(facts, cleanUp);
    if (!disposition) {
      if (!ending.disposition && decideCleanUp({ ...facts, isInContact: true }, cleanUp)) {
        const message = `job/${nameOf(job)} is kept, since its logs may still be read with: kubectl kjob logs ${nameOf(job)}`;
        this.#emit({ type: 'notice', job: null, message });
      }
      return { end: endWith(ending) };
    }
    if (beforeCleanUp && !ending.disposition && disposition === 'deleted') {
      return { end: endWith(ending), deleteLater: job };
    }
    return { end: endWith((await this.delete(job)) ? { ...ending, disposition } : ending) };
  }

  #emit(event: JobEvent): void {
    void this.#options.wait.sink(event);
  }
}

function detachedEnding(cluster: Cluster, job: Job): Ending {
  const ending = endingFromReport(reportFromJobAlone(cluster, job));
  return { ...ending, reason: 'Detached', message: '', nextStep: null, exitCode: 0, exitCodeSource: 'kjob' };
}

function cleanUpFacts({ ending, neverStarted, isInContact }: FollowResult, submittedNow: boolean): CleanUpFacts {
  const ownExitCode = ending.exitCodeSource === 'kjob' ? ending.exitCode : undefined;
  const gaveUp = ending.disposition === 'leftInCluster' && ending.reason !== 'Interrupted';
  return { state: ending.state, ownExitCode, gaveUp, submittedNow, neverStarted, isInContact };
}

function withGracePeriod({ clock }: Cluster, signal: AbortSignal): AbortSignal {
  const scope = new AbortScope();
  onAbort(signal, () => clock.setTimer(GRACE_MS, () => scope.abort(signal.reason)));
  return scope.signal;
}
