import { verdictOf } from '../objects/job.ts';
import { hasEnded } from '../objects/pod.ts';
import { advance, nextLimit, NO_TIME, type GiveUp, type WaitLimits } from '../state/limits.ts';
import { isEnd, type JobReport } from '../state/report.ts';
import { AbortScope } from '../support/abort.ts';
import type { Tracker } from '../track/tracker.ts';
import type { TrackedJob } from '../track/tracked-job.ts';

/** While a limit runs, the clocks are wound this often, so that an outage or a sleep is not counted against the Job. */
const TICK_MS = 1000;
/** `--timeout` must end the command even where the cluster does not answer. */
const LAST_LOOK_MS = 3000;
const LAST_LOOK_EACH_MS = 20;
/** Of more Jobs than this, the watch's word will do, unless one may be deleted on it. */
const MOST_LAST_LOOKS = 10;

/** The reason with which a whole run stops waiting: `--timeout` or `--fail-fast`. */
export class Impatience extends Error implements GiveUp {
  override readonly name = 'Impatience';
  readonly reason: GiveUp['reason'];
  readonly what: string;
  readonly exitCode: number;

  constructor({ reason, what, exitCode }: GiveUp) {
    super(what);
    this.reason = reason;
    this.what = what;
    this.exitCode = exitCode;
  }
}

export type Waiting = WaitLimits & {
  until: 'end' | 'running';
  mayDelete?: boolean;
  /** Aborts with an `Impatience`. */
  patience: AbortSignal;
};

export type Outcome =
  | { kind: 'ended' | 'running' }
  /** `isFresh`: the Job was read directly just before. */
  | { kind: 'gaveUp'; why: GiveUp; isFresh: boolean };

/** Waits until there is nothing more to wait for. Nothing is decided on a watch's word alone where it could lag. */
export async function awaitOutcome(engine: Tracker, tracker: TrackedJob, waiting: Waiting): Promise<Outcome> {
  const scope = new AbortScope(engine.signal, waiting.patience);
  try {
    return await watchLimits(engine, tracker, waiting, scope.signal);
  } catch (error) {
    if (!(error instanceof Impatience)) throw error;
    return await lastLook(engine, tracker, error, waiting);
  } finally {
    scope.release();
  }
}

async function watchLimits(
  engine: Tracker,
  tracker: TrackedJob,
  waiting: Waiting,
  signal: AbortSignal,
): Promise<Outcome> {
  let clocks = NO_TIME;
  for (let isFresh = false; ;) {
    const { report } = tracker;
    const limit = nextLimit(clocks, report, waiting);
    if (waiting.until === 'running' && isRunning(report)) return { kind: 'running' };
    if (isEnd(report.state) && (isFresh || isAllKnown(tracker))) return { kind: 'ended' };
    if (limit && limit.inMs <= 0 && isFresh) return { kind: 'gaveUp', why: limit, isFresh };
    if (isEnd(report.state) || (limit && limit.inMs <= 0)) {
      await engine.refresh(tracker, signal);
      isFresh = true;
      continue;
    }
    const since = engine.cluster.clock.now();
    await tracker.changed.wait(signal, limit && Math.min(limit.inMs, TICK_MS));
    const elapsedMs = engine.cluster.clock.now() - since;
    const next = advance(clocks, report, elapsedMs);
    const isBlind = engine.cluster.client.contact.isFailing || elapsedMs > TICK_MS * 10;
    clocks = isBlind ? { ...next, stuckMs: Math.min(next.stuckMs, clocks.stuckMs) } : next;
    isFresh = false;
  }
}

async function lastLook(
  engine: Tracker,
  tracker: TrackedJob,
  why: Impatience,
  { mayDelete }: Waiting,
): Promise<Outcome> {
  const count = engine.trackers.size;
  if (!mayDelete && count > MOST_LAST_LOOKS)
    return isEnd(tracker.report.state) ? { kind: 'ended' } : { kind: 'gaveUp', why, isFresh: false };
  const scope = new AbortScope(engine.signal);
  let isFresh = false;
  const refreshed = engine.refresh(tracker, scope.signal).then(() => (isFresh = true));
  await engine.cluster.clock.waitAtMost(LAST_LOOK_MS + count * LAST_LOOK_EACH_MS, refreshed).catch(() => {});
  scope.close();
  return isEnd(tracker.report.state) ? { kind: 'ended' } : { kind: 'gaveUp', why, isFresh };
}

const isRunning = ({ state, reason }: JobReport): boolean => state === 'running' && reason !== 'Finishing';

/** Whether every pod that the verdict counts has been seen to end, so that a list could add nothing. */
function isAllKnown({ job, pods, report }: TrackedJob): boolean {
  const { succeeded = 0, failed = 0 } = job.status ?? {};
  const isExplained = report.state === 'succeeded' || report.culprit !== null;
  const count = (phase: string): number => pods.filter(({ pod }) => pod.status?.phase === phase).length;
  const haveAllEnded = pods.every(({ pod }) => hasEnded(pod));
  return (
    verdictOf(job) !== undefined &&
    isExplained &&
    haveAllEnded &&
    count('Succeeded') >= succeeded &&
    count('Failed') >= failed
  );
}
