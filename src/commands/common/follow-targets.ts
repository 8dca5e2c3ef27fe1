import type { EndEvent } from '../../events/events.ts';
import type { Target } from '../../kinds/kind.ts';
import { jobsOf, missingJobsOf } from '../../kinds/kinds.ts';
import type { PrinterOptions } from '../../output/printer.ts';
import type { WaitOptions } from '../../wait/options.ts';
import type { AwaitedJobs } from '../../wait/awaited-jobs.ts';
import { waitForAwaited, type Awaiting } from '../../wait/wait-for-awaited.ts';
import { waitForMissing, waitForTargets } from '../../wait/wait-for-targets.ts';
import type { App, Connected } from '../app.ts';
import { whileAwaiting } from './await-jobs.ts';
import { noteEarlierEnds } from './earlier-ends.ts';
import { mainExitRefused } from './kinds.ts';
import type { OutputFile } from './output-file.ts';
import { openPrinter } from './printer.ts';
import { summarize } from './summary.ts';

/** Above this many Jobs, the last lines of each that failed would bury the summary. */
const MAX_JOBS_WITH_LAST_LINES = 20;

export type FollowOptions = Pick<WaitOptions, 'until' | 'limits' | 'failFast' | 'logs'> &
  Pick<PrinterOptions, 'json' | 'logFormat'> & { summaryFile: OutputFile | undefined };

/** Follows the targets in plain output, and resolves to the exit code. */
export function followTargets(
  app: App,
  connected: Connected,
  targets: readonly Target[],
  options: FollowOptions,
): Promise<number> {
  noteEarlierEnds(app, connected.cluster, targets);
  return follow(app, connected, targets, options, undefined);
}

/** The same for Jobs that may not exist yet. */
export function followAwaited(
  app: App,
  connected: Connected,
  awaited: AwaitedJobs,
  options: FollowOptions,
): Promise<number> {
  // The wait may be long, and if it is cut short the file must not hold an earlier command's summary.
  options.summaryFile?.clear();
  return whileAwaiting(app, connected, awaited, options.limits.timeoutMs, (awaiting) =>
    follow(app, connected, awaited.targets, options, awaiting),
  );
}

async function follow(
  app: App,
  { cluster, namespace }: Connected,
  targets: readonly Target[],
  { until, limits, failFast, logs, json, logFormat, summaryFile }: FollowOptions,
  awaiting: Awaiting | undefined,
): Promise<number> {
  const parent = until === 'main-exit' ? jobsOf(targets).find((job) => job.parent) : undefined;
  if (parent) throw mainExitRefused(parent);
  const jobCount = jobsOf(targets).length + missingJobsOf(targets).length + (awaiting?.awaited.absent.length ?? 0);
  const namesJobs = awaiting?.awaited.options.selector !== undefined && targets.length > 0;
  const hasConcurrentJobs = jobCount > 1 || namesJobs;
  const printer = openPrinter(app, {
    json,
    logFormat,
    namespace,
    jobCount,
    hasConcurrentJobs,
    namesJobs,
    printEndings: true,
  });
  summaryFile?.clear();
  const options: WaitOptions = {
    until,
    limits,
    failFast,
    logs,
    wantsLastLines: !logs && jobCount <= MAX_JOBS_WITH_LAST_LINES,
    wantsResults: json || jobCount > 1 || summaryFile !== undefined,
    wantsSummary: true,
    sink: printer.sink,
    signal: app.signal,
  };
  const ending = awaiting ? waitForAll(awaiting, options) : waitForTargets(cluster, targets, options);
  const ends = await ending.finally(() => printer.close());
  return summarize(app, ends, summaryFile, { followsLogs: logs !== undefined, paths: { logDir: logs?.logDir } });
}

async function waitForAll(awaiting: Awaiting, options: WaitOptions): Promise<EndEvent[]> {
  const { awaited, tracker } = awaiting;
  const ends = await waitForAwaited(awaiting, options);
  return waitForMissing(tracker.cluster, awaited.targets, ends, options, awaited.options.startedAt);
}
