import { ContactLost } from '../cluster/errors.ts';
import { resultMarkOf, verdictOf } from '../objects/job.ts';
import type { Job } from '../objects/kubernetes.ts';
import { hasNeverStarted } from '../state/clean-up.ts';
import { onAbort } from '../support/abort.ts';
import { endingByError, endingByGivingUp, endingOf } from './endings.ts';
import type { Tracker } from '../track/tracker.ts';
import type { EventSink } from '../events/events.ts';
import type { Ending } from '../events/ending.ts';
import { lastLinesOf } from '../logs/last-lines.ts';
import type { LogSelection } from '../logs/log-choice.ts';
import { LogEvents } from '../logs/log-events.ts';
import { awaitOutcome, type Outcome, type Waiting } from './outcome.ts';
import { resultsOf } from '../results/read.ts';

/** After giving up, the logs get this long to catch up. */
const LAST_LOGS_MS = 3000;

export type Following = Waiting & {
  logs: LogSelection | undefined;
  wantsLastLines: boolean;
  wantsResults: boolean;
  sink: EventSink;
  /** Aborts with an `Interruption`. */
  signal: AbortSignal;
};

/** `isInContact`: nothing of the Job or its logs is unknown for want of an answer. */
export type Followed = { ending: Ending; neverStarted: boolean; isInContact: boolean };

/** Follows one Job until there is nothing more to wait for. However that comes about, it resolves. */
export async function followJob(engine: Tracker, job: Job, following: Following): Promise<Followed> {
  const { cluster } = engine;
  const { sink, signal } = following;
  const tracker = await engine.track(job, { pastEvents: following.logs !== undefined });
  const around = { cluster, sink, noteAccess: engine.noteAccess.bind(engine) };
  const logs = following.logs && new LogEvents(around, tracker, following.logs, signal);
  // A time limit cuts no reader short, but it ends the tries at a log that is out of reach.
  const release = onAbort(following.patience, () => logs?.hurry());
  try {
    const outcome = await awaitOutcome(engine, tracker, following).catch((error: unknown): Outcome => {
      // The verdict stands, even where the pods cannot be read once more.
      if (error instanceof ContactLost && verdictOf(tracker.job)) return { kind: 'ended' };
      throw error;
    });
    const ending = outcome.kind === 'gaveUp' ? endingByGivingUp(outcome.why, tracker.report) : endingOf(tracker.report);
    const isInContact = outcome.kind !== 'gaveUp' || outcome.isFresh;
    if (outcome.kind === 'ended') await logs?.finish({ podsAreStopping: tracker.report.reason !== 'Vanished' });
    else if (logs) await engine.cluster.clock.waitAtMost(LAST_LOGS_MS, logs.finish({ podsAreStopping: false }));
    if (following.wantsResults && isInContact && resultMarkOf(job))
      ending.results = await resultsOf(cluster, tracker, signal);
    if (following.wantsLastLines) ending.lastLines = await lastLinesOf(cluster, tracker, signal);
    const neverStarted = hasNeverStarted(tracker.report, tracker.assessment.history, tracker.podsAreReadable);
    return {
      ending,
      neverStarted,
      isInContact: isInContact && !logs?.isOutOfReach && !(engine.signal.reason instanceof ContactLost),
    };
  } catch (error) {
    return {
      ending: endingByError(error, tracker.report),
      neverStarted: false,
      isInContact: !(error instanceof ContactLost),
    };
  } finally {
    release();
    await logs?.stop();
    engine.forget(tracker);
  }
}
