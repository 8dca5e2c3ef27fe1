import type { Cluster } from '../cluster/cluster.ts';
import type { Ending } from '../events/ending.ts';
import type { EndEvent } from '../events/events.ts';
import type { Target } from '../kinds/kind.ts';
import { jobsOf } from '../kinds/kinds.ts';
import { nameOf, type Job } from '../objects/kubernetes.ts';
import { explain, withNextStep } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import { listed } from '../support/text.ts';
import { findJobsAgain } from '../track/find.ts';
import type { WaitOptions } from './options.ts';
import { waitForJobs } from './wait-for-jobs.ts';

/** A `run --max-active` that is still attached submits its next Job a moment after one has ended. */
const NEXT_JOB_MS = 2000;

const NOT_FOUND: Ending = {
  state: null,
  reason: 'NotFound',
  message: 'never submitted, or deleted',
  nextStep: 'To submit what is missing, repeat the run with --reattach.',
  exitCode: EXIT.refused,
  exitCodeSource: 'kjob',
  report: null,
};

/**
 * Waits for the targets' Jobs, and for those that are submitted meanwhile. A Job that is still missing at the end did
 * not succeed, and comes last.
 */
export async function waitForTargets(
  cluster: Cluster,
  targets: readonly Target[],
  options: WaitOptions,
): Promise<EndEvent[]> {
  const { clock } = cluster;
  const { signal, limits, failFast } = options;
  const deadline = clock.now() + limits.timeoutMs;
  const known = new Map<string, Job>();
  const ends: EndEvent[] = [];
  const missingFrom = ({ kind, name }: Target): string[] =>
    kind.missingJobs(name, [...known.values()]).map((job) => job.name);
  let missingEnding = NOT_FOUND;
  for (let jobs = jobsOf(targets); jobs.length > 0;) {
    for (const job of jobs) known.set(nameOf(job), job);
    const timeoutMs = ends.length > 0 ? Math.max(1, deadline - clock.now()) : limits.timeoutMs;
    ends.push(...(await waitForJobs(cluster, jobs, { ...options, limits: { ...limits, timeoutMs } })));
    const incomplete = targets.filter((target) => missingFrom(target).length > 0);
    if (incomplete.length === 0 || ends.some(({ ending }) => stopsTheWait(ending, failFast))) break;
    await clock.sleep(NEXT_JOB_MS, signal);
    try {
      const found = await Promise.all(incomplete.map((target) => findJobsAgain(cluster, target, signal)));
      jobs = found.flat().filter((job) => !known.has(nameOf(job)));
    } catch (error) {
      signal.throwIfAborted();
      missingEnding = {
        ...NOT_FOUND,
        reason: 'Error',
        message: explain(error),
        nextStep: null,
        exitCode: EXIT.unknown,
      };
      break;
    }
  }
  const missing = targets.flatMap((target) =>
    missingFrom(target).map((name) => ({ name, namespace: target.namespace })),
  );
  return [...ends, ...reportMissing(missing, missingEnding, options)];
}

const stopsTheWait = ({ disposition, exitCode }: Ending, failFast: boolean): boolean =>
  disposition === 'leftInCluster' || (failFast && exitCode !== 0);

function reportMissing(jobs: { name: string; namespace: string }[], ending: Ending, { sink }: WaitOptions): EndEvent[] {
  if (jobs.length === 0) return [];
  const message = withNextStep(`${listed(jobs.map(({ name }) => name))}: ${ending.message}`, ending.nextStep);
  void sink({ type: 'error', job: null, message });
  const ends = jobs.map(({ namespace, name }): EndEvent => ({
    type: 'end',
    job: { namespace, name, uid: null },
    ending,
  }));
  for (const end of ends) void sink(end);
  return ends;
}
