import type { LastWordsReader } from '../logs/last-words.ts';
import { typedNameOf, verdictOf } from '../objects/job.ts';
import { hasEnded } from '../objects/pod.ts';
import { mainExitOf, type MainExit } from '../state/main-exit.ts';
import { isEnd, type JobReport } from '../state/report.ts';
import { AbortScope } from '../support/abort.ts';
import { ignoreError } from '../support/debug.ts';
import { refreshJob } from '../track/refresh.ts';
import type { TrackedJob } from '../track/tracked-job.ts';
import type { Tracker } from '../track/tracker.ts';
import { WaitStopped } from './errors.ts';
import { addTimeSpent, nextLimit, NO_TIME_SPENT, type GiveUp } from './limits.ts';
import type { WaitOptions } from './options.ts';

/** While a limit applies, time is added in steps this short, so that an outage or a laptop's sleep can be left out. */
const TICK_MS = 1000;
const SLEEP_THRESHOLD_MS = 10_000;
/** `--timeout` must end the command even if the cluster does not answer. */
const CONFIRM_TIMEOUT_MS = 3000;
const CONFIRM_TIMEOUT_MS_PER_JOB = 20;
/** Above this many Jobs, trust the watch and skip the confirming GET, unless the result could trigger a delete. */
const MAX_JOBS_TO_CONFIRM = 10;

/** What the Jobs of one command share while it waits. */
export type WaitContext = {
  tracker: Tracker;
  options: WaitOptions;
  /** Aborts with a `WaitStopped`. */
  stopWaiting: AbortSignal;
  /** Whether giving up on a Job can lead to deleting it. */
  mayDelete: boolean;
  /** Set where a table of several Jobs will follow. */
  lastWords?: LastWordsReader;
};

export type Outcome =
  | { kind: 'ended' | 'running' }
  | { kind: 'mainExited'; mainExit: MainExit }
  /** `isConfirmed`: the Job was read directly just before. */
  | { kind: 'gaveUp'; giveUp: GiveUp; isConfirmed: boolean };

/** Waits until the Job ends or a limit is reached. A watch can lag, so a direct read confirms what it reports. */
export async function waitForOutcome(tracked: TrackedJob, context: WaitContext): Promise<Outcome> {
  const scope = new AbortScope(context.options.signal, context.tracker.signal, context.stopWaiting);
  try {
    return await waitWithinLimits(tracked, context, scope.signal);
  } catch (error) {
    if (!(error instanceof WaitStopped)) throw error;
    const isConfirmed = await confirmBeforeStopping(tracked, context);
    return isEnd(tracked.report.state) ? { kind: 'ended' } : { kind: 'gaveUp', giveUp: error.giveUp, isConfirmed };
  } finally {
    scope.release();
  }
}

async function waitWithinLimits(
  tracked: TrackedJob,
  { tracker, options }: WaitContext,
  signal: AbortSignal,
): Promise<Outcome> {
  const { clock, client } = tracker.cluster;
  let spent = NO_TIME_SPENT;
  for (let isConfirmed = false; ;) {
    const { report } = tracked;
    const limit = nextLimit(spent, report, options.limits);
    const isOverLimit = limit !== undefined && limit.inMs <= 0;
    if (options.until === 'running' && isRunning(report)) return { kind: 'running' };
    if (isEnd(report.state) && (isConfirmed || haveAllPodsEnded(tracked))) return { kind: 'ended' };
    const watchesMain = options.until === 'main-exit' && !tracked.job.parent && !isEnd(report.state);
    const main = watchesMain ? mainExitOf(tracked.snapshot(), tracker.cluster.now()) : undefined;
    const mainExit = main === 'soon' ? undefined : main;
    if (mainExit && isConfirmed) return { kind: 'mainExited', mainExit };
    if (isOverLimit && isConfirmed) return { kind: 'gaveUp', giveUp: limit, isConfirmed };
    isConfirmed = isEnd(report.state) || isOverLimit || mainExit !== undefined;
    if (isConfirmed) {
      await refreshJob(tracker, tracked, signal);
      continue;
    }
    const since = clock.now();
    await tracked.changed.wait(signal, limit || main ? Math.min(limit?.inMs ?? TICK_MS, TICK_MS) : undefined);
    const elapsedMs = clock.now() - since;
    const next = addTimeSpent(spent, report, elapsedMs);
    // The Job may have recovered unobserved, so that time does not count as stuck.
    const wasUnobserved = client.contact.isFailing || elapsedMs > SLEEP_THRESHOLD_MS;
    spent = wasUnobserved ? { ...next, stuckMs: Math.min(next.stuckMs, spent.stuckMs) } : next;
  }
}

/** Resolves to whether the Job could be read in time. */
async function confirmBeforeStopping(
  tracked: TrackedJob,
  { tracker, options, mayDelete }: WaitContext,
): Promise<boolean> {
  if (!mayDelete && tracker.size > MAX_JOBS_TO_CONFIRM) return false;
  const scope = new AbortScope(options.signal, tracker.signal);
  let isConfirmed = false;
  const refreshed = refreshJob(tracker, tracked, scope.signal)
    .then(() => (isConfirmed = true))
    .catch(ignoreError(`get ${typedNameOf(tracked.job)}`, scope.signal));
  await tracker.cluster.clock.waitAtMost(CONFIRM_TIMEOUT_MS + tracker.size * CONFIRM_TIMEOUT_MS_PER_JOB, refreshed);
  scope.close();
  return isConfirmed;
}

const isRunning = ({ state, reason }: JobReport): boolean => state === 'running' && reason !== 'Finishing';

/** Whether every pod that the verdict counts has been seen to end, so that listing them could add nothing. */
function haveAllPodsEnded({ job, pods, report }: TrackedJob): boolean {
  const { succeeded = 0, failed = 0 } = job.status ?? {};
  const isExplained = report.state === 'succeeded' || report.culprit !== null;
  const count = (phase: string): number => pods.filter(({ pod }) => pod.status?.phase === phase).length;
  return (
    verdictOf(job) !== undefined &&
    // A parent does not count its pods.
    !job.parent &&
    isExplained &&
    pods.every(({ pod }) => hasEnded(pod)) &&
    count('Succeeded') >= succeeded &&
    count('Failed') >= failed
  );
}
