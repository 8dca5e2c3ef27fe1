import type { Cluster } from '../cluster/cluster.ts';
import type { Ending } from '../events/ending.ts';
import type { EndEvent } from '../events/events.ts';
import type { MissingJob, Target } from '../kinds/kind.ts';
import { jobsOf } from '../kinds/kinds.ts';
import { typedNameOf } from '../objects/job.ts';
import { timeOf, type Job } from '../objects/kubernetes.ts';
import { AbortScope } from '../support/abort.ts';
import { formatDuration } from '../support/duration.ts';
import { explain, withNextStep } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import { listed } from '../support/text.ts';
import { findJobsAgain } from '../track/find.ts';
import { setDeadline } from './deadline.ts';
import { endingFromError } from './endings.ts';
import { timedOut } from './errors.ts';
import { lateJobsLimit } from './late-jobs.ts';
import type { WaitOptions } from './options.ts';
import { waitForJobs } from './wait-for-jobs.ts';

const FIRST_POLL_MS = 500;
const MAX_POLL_MS = 5000;
/** The next Job usually comes sooner, and then the wait needs no explanation. */
const NOTICE_AFTER_MS = 2000;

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
  const startedAt = cluster.clock.now();
  const ends = await waitForJobs(cluster, jobsOf(targets), options, { labelSelector: targets[0]?.selector });
  return waitForMissing(cluster, targets, ends, options, startedAt);
}

/** The second half of `waitForTargets`, once the targets' own Jobs have come to the `earlier` ends. */
export async function waitForMissing(
  cluster: Cluster,
  targets: readonly Target[],
  earlier: readonly EndEvent[],
  options: WaitOptions,
  startedAt: number,
): Promise<EndEvent[]> {
  const { limits, failFast } = options;
  const deadline = startedAt + limits.timeoutMs;
  const known = new Map(jobsOf(targets).map((job) => [typedNameOf(job), job]));
  const ends = [...earlier];
  let missingEnding = NOT_FOUND;
  for (;;) {
    const incomplete = targets.filter((target) => missingFrom(target, known).length > 0);
    if (incomplete.length === 0 || ends.some(({ ending }) => stopsTheWait(ending, failFast))) break;
    const endTimes = ends.map(({ ending }) => timeOf(ending.report?.finishedAt) ?? cluster.now());
    const next = await waitForLateJobs(
      cluster,
      incomplete,
      { known, lastEndAt: Math.max(...endTimes), deadline },
      options,
    );
    if (!Array.isArray(next)) {
      missingEnding = next;
      break;
    }
    for (const job of next) known.set(typedNameOf(job), job);
    ends.push(...(await waitForJobs(cluster, next, options, { startedAt })));
  }
  const missing = targets.flatMap((target) =>
    missingFrom(target, known).map(({ name }) => ({ name, namespace: target.namespace })),
  );
  return [...ends, ...reportMissing(missing, missingEnding, options)];
}

/** Resolves to the Jobs that have been submitted since, or else to the ending of those that are missing. */
async function waitForLateJobs(
  cluster: Cluster,
  targets: readonly Target[],
  { known, lastEndAt, deadline }: { known: ReadonlyMap<string, Job>; lastEndAt: number; deadline: number },
  { signal, limits, sink }: WaitOptions,
): Promise<Job[] | Ending> {
  const { clock } = cluster;
  const missing = targets.flatMap((target) => missingFrom(target, known));
  const scope = new AbortScope(signal);
  const cancelTimeout = setDeadline(clock, deadline, () => scope.abort(timedOut(limits.timeoutMs)));
  let noticeAt = clock.now() + NOTICE_AFTER_MS;
  try {
    for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(MAX_POLL_MS, pauseMs * 2)) {
      const found = await Promise.all(targets.map((target) => findJobsAgain(cluster, target, scope.signal)));
      const late = found.flat().filter((job) => !known.has(typedNameOf(job)));
      if (late.length > 0) return late;
      const { until, limitMs } = lateJobsLimit(found.flat(), missing, lastEndAt, cluster.now());
      const limit = formatDuration(limitMs);
      const leftMs = until - cluster.now();
      if (leftMs <= 0)
        return { ...NOT_FOUND, message: `${NOT_FOUND.message}; no other Job has begun or ended for ${limit}` };
      if (clock.now() >= noticeAt) {
        const names = listed(
          missing.map(({ name }) => name),
          3,
        );
        const message = `waiting for ${names} to be submitted, until no other Job has begun or ended for ${limit}`;
        void sink({ type: 'notice', job: null, message });
        noticeAt = Infinity;
      }
      await clock.sleep(Math.min(pauseMs, leftMs), scope.signal);
    }
  } catch (error) {
    signal.throwIfAborted();
    if (scope.signal.aborted) return endingFromError(scope.signal.reason, null);
    return { ...NOT_FOUND, reason: 'Error', message: explain(error), nextStep: null, exitCode: EXIT.unknown };
  } finally {
    cancelTimeout();
    scope.release();
  }
}

const missingFrom = ({ kind, name }: Target, known: ReadonlyMap<string, Job>): MissingJob[] =>
  kind.missingJobs(name, [...known.values()]);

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
