import type { Cluster } from '../cluster/cluster.ts';
import { isRbacDenial } from '../cluster/errors.ts';
import type { EndEvent } from '../events/events.ts';
import type { Plan, PlannedJob } from '../manifest/plan.ts';
import { verdictOf } from '../objects/job.ts';
import type { Job } from '../objects/kubernetes.ts';
import { AbortScope, untilAborted } from '../support/abort.ts';
import { explain, UserError } from '../support/errors.ts';
import { maybeSubmitted } from '../wait/endings.ts';
import { UnknownOutcome, WaitStopped } from '../wait/errors.ts';
import { WaitGroup } from '../wait/wait-group.ts';
import { Companions } from './companions.ts';
import { dryRunCreate } from './create.ts';
import { JobRunner, type JobRun } from './job-runner.ts';
import { leftoversText, withLeftovers } from './leftovers.ts';
import type { NameHolder } from './name-errors.ts';
import { checkNames } from './names.ts';
import type { RunOptions } from './options.ts';
import { checkQueues } from './queue-check.ts';
import { deleteReplaced, keyOf } from './replace.ts';
import { checkSharedCode } from './shared-code.ts';
import { runInSlots } from './slots.ts';

/** Submits the plan's Jobs, follows each to its end, and cleans up. Resolves to their ends, in the plan's order. */
export async function runJobs(cluster: Cluster, plan: Plan, options: RunOptions): Promise<EndEvent[]> {
  const { names, sharedTracker } = options;
  const jobs = plan.jobs.map(({ job }) => job);
  const group = new WaitGroup(cluster, jobs, options.wait, {
    areNew: !names.reattach,
    maxActive: options.maxActive,
    mayDelete: true,
    sharedTracker,
  });
  const runner = new JobRunner(cluster, group, options);
  const companions = new Companions(cluster, plan);
  try {
    await preflight(cluster, plan, group, options)
      .then(async (replaced) => {
        const { signal } = group;
        const onNotice = (message: string): void => void options.wait.sink({ type: 'notice', job: null, message });
        await companions.create(names, signal);
        await deleteReplaced(cluster, replaced, plan.jobs, { names, signal, onNotice });
      })
      .catch((error: unknown) => abandon(error, companions, group, options));
    const runs = new Map<PlannedJob, JobRun>();
    const tasks = activeFirst(plan.jobs, group.existingJobs).map((planned) => runner.taskFor(planned));
    await runInSlots(tasks, options.maxActive, async (run) => {
      runs.set(run.planned, run);
      // The last end waits for the rollback, on which its exit code depends.
      if (runs.size === tasks.length) {
        const ends = [...runs.values()].map(({ end }) => end);
        const isNoneSubmitted = !ends.some(({ ending }) => maybeSubmitted(ending));
        if (isNoneSubmitted) await companions.rollBack();
        if (isNoneSubmitted && leftoversText(ends, companions)) run.end = withLeftovers(run.end);
      }
      group.end(run.end);
    });
    const ends = await runner.finish(plan.jobs.flatMap((planned) => runs.get(planned) ?? []));
    const leftovers = leftoversText(ends, companions);
    if (leftovers) void options.wait.sink({ type: 'error', job: null, message: leftovers });
    return ends;
  } finally {
    group.close();
  }
}

/** Handles a failure that came before the first Job. After `--timeout` the run goes on, so that each Job gets its end. */
async function abandon(error: unknown, companions: Companions, group: WaitGroup, { wait }: RunOptions): Promise<void> {
  if (error instanceof WaitStopped) {
    // The ends will not say what the run was waiting for.
    if (error !== group.stopWaiting.reason) void wait.sink({ type: 'error', job: null, message: error.message });
    return;
  }
  await companions.rollBack();
  const leftovers = leftoversText([], companions);
  if (leftovers === undefined) throw error;
  const isInterrupted = error === wait.signal.reason;
  void wait.sink({ type: 'error', job: null, message: isInterrupted ? leftovers : explain(error) });
  throw isInterrupted ? error : new UnknownOutcome(leftovers, { cause: error });
}

/** Starts the watches, and meanwhile checks what can be checked before anything is created. Resolves to what `--replace` must delete. */
async function preflight(cluster: Cluster, plan: Plan, group: WaitGroup, options: RunOptions): Promise<NameHolder[]> {
  const { sink } = options.wait;
  const { signal } = group;
  const startWatches = (): Promise<void> =>
    group.start().catch(async (error: unknown) => {
      // To someone with no permissions in the namespace, "you may not create jobs" is the clearer error.
      const isDenied = error instanceof UserError && isRbacDenial(error.cause);
      if (isDenied) await dryRunCreate(cluster, plan.jobs[0]?.job ?? {}, options.wait.signal);
      throw error;
    });
  const checks = Promise.all([
    checkQueues(cluster, plan, options.noRerun, signal),
    checkNames(cluster, plan, options.names, signal),
    options.detach || startWatches(),
    checkSharedCode(cluster, plan, signal),
    options.submittedBy,
  ]);
  const [notices, names] = await untilAborted(checks, new AbortScope(options.wait.signal, group.stopWaiting).signal);
  for (const message of [...notices, ...names.notices]) void sink({ type: 'notice', job: null, message });
  return names.replaced;
}

/** With `--reattach`, the Jobs that are still active must take their slots before any new one is submitted. */
function activeFirst(jobs: readonly PlannedJob[], existing: readonly Job[]): PlannedJob[] {
  const active = new Set(existing.filter((job) => !verdictOf(job)).map(keyOf));
  const rank = ({ job }: PlannedJob): number => (active.has(keyOf(job)) ? 0 : 1);
  return jobs.toSorted((a, b) => rank(a) - rank(b));
}
