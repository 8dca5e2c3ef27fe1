import type { Cluster } from '../cluster/cluster.ts';
import { pointOf } from '../objects/job.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { absentPoints } from '../state/sweep.ts';
import { explain, withNextStep } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import { listed } from '../support/text.ts';
import type { EndEvent } from '../events/events.ts';
import type { Ending } from '../events/ending.ts';
import { findJobs } from '../track/find-jobs.ts';
import type { SessionOptions } from './session.ts';
import { waitForJobs } from './wait-for-jobs.ts';

/** A `run --max-active` that is still at work submits its next point a moment after one has ended. */
const NEXT_POINT_MS = 2000;

const NO_JOB: Ending = {
  state: null,
  reason: 'NotFound',
  message: 'never submitted, or deleted',
  nextStep: 'To submit what is missing, repeat the run with --reattach.',
  exitCode: EXIT.refused,
  exitCodeSource: 'kjob',
  report: null,
};

/**
 * Waits for the Jobs, and for the points of these sweeps that are submitted meanwhile. A point that has no Job in the
 * end did not succeed, and comes last.
 */
export async function waitWithSweeps(
  cluster: Cluster,
  jobs: readonly Job[],
  sweeps: readonly string[],
  options: SessionOptions,
): Promise<EndEvent[]> {
  const { signal, timeoutMs, failFast, sink } = options;
  const [namespace, began] = [namespaceOf(jobs[0] ?? {}), cluster.clock.now()];
  const known = new Map<string, Job>();
  const ends: EndEvent[] = [];
  const absent = (): string[] => sweeps.flatMap((sweep) => absentFrom(sweep, [...known.values()]));
  let lacking = NO_JOB;
  for (let fresh = jobs; fresh.length > 0;) {
    for (const job of fresh) known.set(nameOf(job), job);
    const left = ends.length > 0 ? Math.max(1, began + timeoutMs - cluster.clock.now()) : timeoutMs;
    ends.push(...(await waitForJobs(cluster, fresh, { ...options, timeoutMs: left })));
    const hasStopped = ends.some(
      ({ ending }) => ending.disposition === 'leftInCluster' || (failFast && ending.exitCode !== 0),
    );
    if (hasStopped || absent().length === 0) break;
    await cluster.clock.sleep(NEXT_POINT_MS, signal);
    const found = await findJobs(cluster, namespace, sweeps, signal, { ignoreNotFound: true }).catch((error) => {
      signal.throwIfAborted();
      lacking = { ...NO_JOB, reason: 'Error', message: explain(error), nextStep: null, exitCode: EXIT.unknown };
      return [];
    });
    fresh = found.filter((job) => !known.has(nameOf(job)));
  }
  const names = absent();
  const message = withNextStep(`${listed(names)}: ${lacking.message}`, lacking.nextStep);
  if (names.length > 0) void sink({ type: 'error', job: null, message });
  const rest = names.map((name): EndEvent => ({ type: 'end', job: { namespace, name, uid: null }, ending: lacking }));
  for (const end of rest) void sink(end);
  return [...ends, ...rest];
}

export function absentFrom(sweep: string, jobs: readonly Job[]): string[] {
  const points = jobs.flatMap((job) => (job.metadata?.labels?.[MARK.sweep] === sweep && pointOf(job)) || []);
  return absentPoints(sweep, points).map(({ job }) => job);
}
