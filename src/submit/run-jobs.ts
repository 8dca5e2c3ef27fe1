import type { Cluster } from '../cluster/cluster.ts';
import { isRbacDenial } from '../cluster/errors.ts';
import type { EndEvent } from '../events/events.ts';
import type { Plan, PlannedJob } from '../manifest/plan.ts';
import { verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { UserError } from '../support/errors.ts';
import { WaitGroup } from '../wait/wait-group.ts';
import { createCompanions, deleteCompanions } from './companions.ts';
import { dryRunCreate } from './create.ts';
import { JobRunner, type JobRun } from './job-runner.ts';
import { checkNames } from './names.ts';
import type { RunOptions } from './options.ts';
import { checkQueues } from './queue-check.ts';
import { runInSlots } from './slots.ts';

/** Submits the plan's Jobs, follows each to its end, and cleans up. Resolves to their ends, in the plan's order. */
export async function runJobs(cluster: Cluster, plan: Plan, options: RunOptions): Promise<EndEvent[]> {
  const { reattach, sharedTracker } = options;
  const jobs = plan.jobs.map(({ job }) => job);
  const group = new WaitGroup(cluster, jobs, options.wait, { areNew: !reattach, mayDelete: true, sharedTracker });
  const runner = new JobRunner(cluster, group, options);
  try {
    await preflight(cluster, plan, group, options);
    const companions = await createCompanions(cluster, plan, reattach, group.signal);
    const runs = new Map<PlannedJob, JobRun>();
    const tasks = activeFirst(plan.jobs, group.existingJobs).map((planned) => runner.taskFor(planned));
    await runInSlots(tasks, options.maxActive, (run) => {
      runs.set(run.planned, run);
      group.end(run.end);
    });
    const inOrder = plan.jobs.flatMap((planned) => runs.get(planned) ?? []);
    const ends = inOrder.map(({ end }) => end);
    if (ends.every(({ ending }) => ending.reason === 'Refused')) await deleteCompanions(cluster, companions);
    if (options.beforeCleanUp?.(ends)) {
      for (const { deleteLater } of inOrder) if (deleteLater) await runner.delete(deleteLater);
    }
    return ends;
  } finally {
    group.close();
  }
}

/** Starts the watches, and meanwhile checks what can be checked before anything is created. */
async function preflight(cluster: Cluster, plan: Plan, group: WaitGroup, options: RunOptions): Promise<void> {
  const { sink, signal } = options.wait;
  const startWatches = (): Promise<void> =>
    group.start().catch(async (error: unknown) => {
      // To someone with no permissions in the namespace, "you may not create jobs" is the clearer error.
      const isDenied = error instanceof UserError && isRbacDenial(error.cause);
      if (isDenied) await dryRunCreate(cluster, plan.jobs[0]?.job ?? {}, signal);
      throw error;
    });
  const [notices] = await Promise.all([
    checkQueues(cluster, plan, options.noRerun, group.signal),
    options.detach || startWatches(),
    checkNames(cluster, plan, options.reattach, group.signal),
  ]);
  for (const message of notices) void sink({ type: 'notice', job: null, message });
}

/** With `--reattach`, the Jobs that are still active must take their slots before any new one is submitted. */
function activeFirst(jobs: readonly PlannedJob[], existing: readonly Job[]): PlannedJob[] {
  const keyOf = (job: Job): string => `${namespaceOf(job)}/${nameOf(job)}`;
  const active = new Set(existing.filter((job) => !verdictOf(job)).map(keyOf));
  const rank = ({ job }: PlannedJob): number => (active.has(keyOf(job)) ? 0 : 1);
  return jobs.toSorted((a, b) => rank(a) - rank(b));
}
