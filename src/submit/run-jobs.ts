import type { Cluster } from '../cluster/cluster.ts';
import { isRbacDenial } from '../cluster/errors.ts';
import type { Plan, PlannedJob } from '../manifest/plan.ts';
import { pointOf, verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { cleanUpOf, type CleanUpFlags, type Situation } from '../state/clean-up.ts';
import { onAbort, AbortScope } from '../support/abort.ts';
import { explain, UserError } from '../support/errors.ts';
import { Interruption } from '../support/host.ts';
import { dryRunCreate } from './create.ts';
import { endingByError, endingOf } from '../wait/endings.ts';
import type { EndEvent } from '../events/events.ts';
import type { Ending } from '../events/ending.ts';
import type { Followed } from '../wait/follow-job.ts';
import { checkQueues, createCompanions, removeCompanions } from './preflight.ts';
import { Session, type SessionOptions } from '../wait/session.ts';
import { runInSlots, type SlotTask } from './slots.ts';
import { submit, type Submitted, type Submitting } from './submit.ts';
import { reportOf } from '../track/survey.ts';
import { checkNames } from './names.ts';
import { refOf } from '../events/job-ref.ts';

/** How long a create or a delete may go on after Ctrl-C. */
const GRACE_MS = 10_000;

export type RunOptions = SessionOptions &
  CleanUpFlags &
  Pick<Submitting, 'reattach' | 'replaceFailed'> & {
    detach: boolean;
    noRerun: boolean;
    maxActive: number;
    submittedBy: Promise<string | undefined>;
    /** Where given, Jobs that ran are removed only after this has returned true. */
    beforeCleanUp?: (ends: readonly EndEvent[]) => boolean;
  };

type Finished = { place: number; end: EndEvent; removeLater?: Job };

/** Submits the plan's Jobs, follows each to its end, and cleans up. Resolves to their ends, in the order given. */
export async function runJobs(cluster: Cluster, plan: Plan, options: RunOptions): Promise<EndEvent[]> {
  const session = new Session(
    cluster,
    plan.jobs.map(({ job }) => job),
    { ...options, mayDelete: true },
    { fresh: !options.reattach },
  );
  const run = new Run(cluster, session, options);
  // Someone who may do nothing in a namespace should hear about what they asked for.
  const blameCreateFirst = async (error: unknown): Promise<never> => {
    if (error instanceof UserError && isRbacDenial(error.cause))
      await dryRunCreate(cluster, plan.jobs[0]?.job ?? {}, options.signal);
    throw error;
  };
  try {
    const [notices] = await Promise.all([
      checkQueues(cluster, plan, options.noRerun, session.signal),
      options.detach || session.start().catch(blameCreateFirst),
      checkNames(cluster, plan, options.reattach, session.signal),
    ]);
    for (const message of notices) void options.sink({ type: 'notice', job: null, message });
    const companions = await createCompanions(cluster, plan, options.reattach, session.signal);
    const finished: Finished[] = [];
    const tasks = stillActiveFirst(plan.jobs, session.mirrored()).map(({ planned, place }) =>
      run.taskFor(planned, place),
    );
    await runInSlots(tasks, options.maxActive, (one) => {
      finished[one.place] = one;
      session.end(one.end);
    });
    const ends = finished.map(({ end }) => end);
    if (ends.every(({ ending }) => ending.reason === 'Refused')) await removeCompanions(cluster, companions);
    if (options.beforeCleanUp?.(ends)) {
      for (const { removeLater } of finished) if (removeLater) await run.remove(removeLater);
    }
    return ends;
  } finally {
    session.close();
  }
}

class Run {
  readonly #cluster: Cluster;
  readonly #session: Session;
  readonly #options: RunOptions;
  readonly #afterGrace: AbortSignal;
  readonly #afterInterruption: AbortSignal;

  constructor(cluster: Cluster, session: Session, options: RunOptions) {
    this.#cluster = cluster;
    this.#session = session;
    this.#options = options;
    this.#afterGrace = afterGrace(cluster, session.signal);
    this.#afterInterruption = afterGrace(cluster, options.signal);
  }

  taskFor(planned: PlannedJob, place: number): SlotTask<Finished> {
    let submitted: Submitted | undefined;
    return {
      begin: async () => {
        const { signal } = this.#session;
        signal.throwIfAborted();
        const submitting = {
          ...this.#options,
          submittedBy: await this.#options.submittedBy,
          signal,
          afterGrace: this.#afterGrace,
        };
        const made = (submitted = await submit(this.#cluster, planned, submitting));
        if (made.replaced)
          void this.#options.sink({
            type: 'notice',
            job: null,
            message: `replacing job/${nameOf(made.job)}, which had failed`,
          });
        void this.#options.sink({
          type: 'created',
          job: refOf(made.job),
          reattached: made.reattached,
          created: made.job,
        });
        return async () => ({ place, ...(await this.#carryOn(made)) });
      },
      failed: (error) => {
        const ending = endingByError(error, submitted ? reportOf(submitted.job, this.#cluster.now()) : null);
        return {
          place,
          end: { type: 'end', job: refOf(submitted?.job ?? planned.job), ending, params: pointOf(planned.job)?.params },
        };
      },
    };
  }

  /** Resolves to whether the Job is gone. */
  async remove(job: Job): Promise<boolean> {
    try {
      await this.#cluster.delete('jobs', job, this.#afterInterruption);
      return true;
    } catch (error) {
      void this.#options.sink({
        type: 'error',
        job: refOf(job),
        message: `job/${nameOf(job)} was not deleted: ${error instanceof Interruption ? 'the server did not answer' : explain(error)}`,
      });
      return false;
    }
  }

  async #carryOn({ job, reattached }: Submitted): Promise<Omit<Finished, 'place'>> {
    const end = (ending: Ending): EndEvent => ({ type: 'end', job: refOf(job), ending });
    if (this.#options.detach) {
      const ending = endingOf(reportOf(job, this.#cluster.now()));
      return {
        end: end({ ...ending, reason: 'Detached', message: '', nextStep: null, exitCode: 0, exitCodeSource: 'kjob' }),
      };
    }
    const followed = await this.#session.follow(job);
    const { ending } = followed;
    const situation = situationOf(followed, !reattached);
    const disposition = cleanUpOf(situation, this.#options);
    if (
      !disposition &&
      !followed.isInContact &&
      !ending.disposition &&
      cleanUpOf({ ...situation, isInContact: true }, this.#options)
    ) {
      const message = `job/${nameOf(job)} is kept, since its logs may still be read with: kubectl kjob logs ${nameOf(job)}`;
      void this.#options.sink({ type: 'notice', job: null, message });
    }
    if (!disposition) return { end: end(ending) };
    if (this.#options.beforeCleanUp && !ending.disposition && disposition === 'deleted')
      return { end: end(ending), removeLater: job };
    return { end: end((await this.remove(job)) ? { ...ending, disposition } : ending) };
  }
}

function situationOf({ ending, neverStarted, isInContact }: Followed, submittedNow: boolean): Situation {
  const ownExitCode = ending.exitCodeSource === 'kjob' ? ending.exitCode : undefined;
  const gaveUp = ending.disposition === 'leftInCluster' && ending.reason !== 'Interrupted';
  return { state: ending.state, ownExitCode, gaveUp, submittedNow, neverStarted, isInContact };
}

/** After a crash, the Jobs that still run hold their slots before any new one is submitted. */
function stillActiveFirst(
  jobs: readonly PlannedJob[],
  existing: readonly Job[],
): { planned: PlannedJob; place: number }[] {
  const keyOf = (job: Job): string => `${namespaceOf(job)}/${nameOf(job)}`;
  const active = new Set(existing.filter((job) => !verdictOf(job)).map(keyOf));
  const rank = ({ planned }: { planned: PlannedJob }): number => (active.has(keyOf(planned.job)) ? 0 : 1);
  return jobs.map((planned, place) => ({ planned, place })).sort((a, b) => rank(a) - rank(b));
}

function afterGrace({ clock }: Cluster, signal: AbortSignal): AbortSignal {
  const scope = new AbortScope();
  onAbort(signal, () => clock.setTimer(GRACE_MS, () => scope.abort(signal.reason)));
  return scope.signal;
}
