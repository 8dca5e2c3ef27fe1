import { deleteJob } from '../actions/delete.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { withUndelivered, type Deliverable, type Ending } from '../events/ending.ts';
import { refOf } from '../events/job-ref.ts';
import { typedNameOf } from '../objects/job.ts';
import type { Job } from '../objects/kubernetes.ts';
import { onAbort } from '../support/abort.ts';
import { explain } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import { Interruption, ReaderLeft } from '../support/host.ts';
import { Semaphore } from '../support/semaphore.ts';
import type { FollowResult } from '../wait/follow-job.ts';
import { decideCleanUp, type CleanUpDecision } from './clean-up.ts';
import { LeaveRunning, type RunOptions } from './options.ts';

const MAX_CONCURRENT_DELETES = 32;

export type Followed = FollowResult & { job: Job; submittedNow: boolean };

/** Gathers the facts for `decideCleanUp`, and carries its decision out. */
export class JobCleanUp {
  readonly #cluster: Cluster;
  readonly #options: RunOptions;
  readonly #deleteSignal: AbortSignal;
  readonly #deletes = new Semaphore(MAX_CONCURRENT_DELETES);

  constructor(cluster: Cluster, options: RunOptions, deleteSignal: AbortSignal) {
    this.#cluster = cluster;
    this.#options = options;
    this.#deleteSignal = deleteSignal;
  }

  /** Whether to call `run` only at the end of the run. An unfinished Job does not wait, since it holds quota. */
  mustWait(followed: Followed): boolean {
    return this.#options.delivery.deliversAtEnd && this.#deletesFinishedJob(followed);
  }

  /** Resolves to the ending, with what was done. */
  async run(followed: Followed): Promise<Ending> {
    if (this.#deletesFinishedJob(followed)) await this.#flushStdout();
    const ending = withUndelivered(followed.ending, this.#lostOnStdout(followed.ending));
    const decision = this.#decide({ ...followed, ending });
    if (decision === 'withhold') return { ...ending, isCleanUpWithheld: true };
    if (decision === 'keep' || !(await this.#delete(followed.job))) return ending;
    return { ...ending, disposition: decision === 'delete' ? 'deleted' : 'deletedUnstarted' };
  }

  #deletesFinishedJob(followed: Followed): boolean {
    return followed.ending.disposition !== 'leftInCluster' && this.#decide(followed) === 'delete';
  }

  #decide({ ending, neverStarted, isInContact, submittedNow }: Followed): CleanUpDecision {
    const { state, exitCode, exitCodeSource, reason, disposition, undelivered = [] } = ending;
    const isUnfinished = disposition === 'leftInCluster';
    const facts = {
      state,
      ownExitCode: exitCodeSource === 'kjob' ? exitCode : undefined,
      gaveUp: isUnfinished && reason !== 'Interrupted',
      isLeftByUser: reason === 'Interrupted' && this.#options.wait.signal.reason instanceof LeaveRunning,
      submittedNow,
      neverStarted,
      isInContact,
      undelivered,
    };
    return decideCleanUp(facts, this.#options.cleanUp);
  }

  /** An interrupt ends the wait for a slow reader. */
  async #flushStdout(): Promise<void> {
    let unsubscribe = (): void => {};
    const interrupted = new Promise<void>((resolve) => (unsubscribe = onAbort(this.#options.wait.signal, resolve)));
    await Promise.race([this.#options.delivery.flushStdout(), interrupted]).finally(unsubscribe);
  }

  #lostOnStdout({ results, disposition }: Ending): Deliverable[] {
    const reason: unknown = this.#options.wait.signal.reason;
    if (!(reason instanceof Interruption) || reason.exitCode !== EXIT.brokenPipe) return [];
    // `run --rm | head` ends a running Job, as it would a local program.
    if (reason instanceof ReaderLeft && disposition === 'leftInCluster') return [];
    return results ? ['stdout', 'result'] : ['stdout'];
  }

  /** Resolves to whether the Job is deleted. */
  async #delete(job: Job): Promise<boolean> {
    try {
      await this.#deletes.run(() => deleteJob(this.#cluster, job, this.#deleteSignal));
      return true;
    } catch (error) {
      const cause = error instanceof Interruption ? 'the server did not answer' : explain(error);
      const message = `${typedNameOf(job)} was not deleted: ${cause}`;
      void this.#options.wait.sink({ type: 'error', job: refOf(job), message });
      return false;
    }
  }
}
