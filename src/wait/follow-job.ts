import { ContactLost } from '../cluster/errors.ts';
import type { Ending } from '../events/ending.ts';
import { lastLinesOf } from '../logs/last-lines.ts';
import { LogEvents } from '../logs/log-events.ts';
import { resultMarkOf, verdictOf } from '../objects/job.ts';
import type { Condition, Job } from '../objects/kubernetes.ts';
import { readResults } from '../results/read.ts';
import { lastWordsIn, needsLastWords, terminationWordsOf } from '../state/last-words.ts';
import { hasNeverStarted } from '../state/never-started.ts';
import type { JobReport } from '../state/report.ts';
import { highestUsage, type Usage } from '../state/usage.ts';
import { onAbort } from '../support/abort.ts';
import type { TrackedJob } from '../track/tracked-job.ts';
import { endingFromError, endingFromGiveUp, endingFromReport } from './endings.ts';
import { completionsAtMainExit, endingFromMainExit } from './main-exit.ts';
import { withNamespaceDeletion } from './namespace-deletion.ts';
import { waitForOutcome, type Outcome, type WaitContext } from './outcome.ts';

/** After kjob gives up on a Job, its logs get this long to catch up. */
const LOG_DRAIN_MS = 3000;

export type FollowResult = {
  ending: Ending;
  /** The Job's own, where it was followed to that. */
  verdict?: Condition;
  neverStarted: boolean;
  /** False where a failed request left something about the Job unknown. */
  isInContact: boolean;
};

/** Follows one Job, with its logs, until it ends or kjob stops waiting. It never rejects: an error is an ending too. */
export async function followJob(job: Job, context: WaitContext): Promise<FollowResult> {
  const { tracker, options } = context;
  const tracked = await tracker.track(job, { withPastEvents: options.logs !== undefined });
  const logs = options.logs && new LogEvents(tracker, tracked, options.logs, options.sink, options.signal);
  const attachment = options.attach?.(tracked);
  // A time limit does not interrupt a log that is being read, but it ends the retries of one that is unreachable.
  const unsubscribe = onAbort(context.stopWaiting, () => logs?.stopRetrying());
  let highest: Usage | undefined;
  const stopSampling = options.wantsSummary
    ? tracker.usage.subscribe(tracked, ({ pods }) => (highest = highestUsage(highest ? [highest, ...pods] : pods)))
    : undefined;
  try {
    const outcome = await waitForOutcome(tracked, context).catch((error: unknown): Outcome => {
      // The verdict stands, even if the pods cannot be listed once more.
      if (error instanceof ContactLost && verdictOf(tracked.job)) return { kind: 'ended' };
      throw error;
    });
    await (outcome.kind === 'gaveUp' ? attachment?.stop() : attachment?.finish());
    const result = await finish(tracked, outcome, logs, context);
    return { ...result, ending: { ...result.ending, highestUsage: highest } };
  } catch (error) {
    await attachment?.stop();
    const ending = await withNamespaceDeletion(
      endingFromError(error, tracked.report),
      tracker,
      tracked.job,
      options.signal,
    );
    await logs?.stop();
    const isInContact = !(error instanceof ContactLost);
    return { ending: { ...ending, undelivered: logs?.undelivered }, neverStarted: false, isInContact };
  } finally {
    unsubscribe();
    stopSampling?.();
    await attachment?.stop();
    await logs?.stop();
    tracker.release(tracked);
  }
}

/** Prints the rest of the logs, and collects what the ending should carry. */
async function finish(
  tracked: TrackedJob,
  outcome: Outcome,
  logs: LogEvents | undefined,
  { tracker, options, lastWords: reader }: WaitContext,
): Promise<FollowResult> {
  const { cluster } = tracker;
  const { signal } = options;
  const { report } = tracked;
  const ending = endingOf(outcome, report);
  const isConfirmed = outcome.kind !== 'gaveUp' || outcome.isConfirmed;
  if (outcome.kind === 'ended') await logs?.finish({ podsAreStopping: report.reason !== 'Vanished' });
  else if (outcome.kind === 'mainExited') await logs?.finish({ podsAreStopping: false });
  else await logs?.finishWithin(LOG_DRAIN_MS);
  const wantsResults = options.wantsResults && isConfirmed && resultMarkOf(tracked.job);
  const completions = outcome.kind === 'mainExited' ? completionsAtMainExit(outcome.mainExit, tracked) : undefined;
  const results = wantsResults ? await readResults(cluster, tracked, signal, completions) : undefined;
  const lastLines = options.wantsLastLines
    ? await lastLinesOf(cluster, { report: ending.report ?? report, pods: tracked.pods }, signal)
    : undefined;
  const logWords = lastLines && needsLastWords(report) ? lastWordsIn(lastLines) : await reader?.read(tracked, signal);
  const lastWords = terminationWordsOf(report) ?? logWords;
  const lacksResult = results?.some(({ result }) => result.kind !== 'whole' && result.isTransient);
  const undelivered = [...(logs?.undelivered ?? []), ...(lacksResult ? (['result'] as const) : [])];
  return {
    ending: {
      ...(await withNamespaceDeletion(ending, tracker, tracked.job, signal)),
      results,
      lastLines,
      lastWords,
      undelivered,
    },
    verdict: verdictOf(tracked.job),
    neverStarted: hasNeverStarted(tracked.report, tracked.assessment.history, tracked.podAccess === 'readable'),
    isInContact: isConfirmed && !(tracker.signal.reason instanceof ContactLost),
  };
}

function endingOf(outcome: Outcome, report: JobReport): Ending {
  if (outcome.kind === 'mainExited') return endingFromMainExit(outcome.mainExit, report);
  return outcome.kind === 'gaveUp' ? endingFromGiveUp(outcome.giveUp, report) : endingFromReport(report);
}
