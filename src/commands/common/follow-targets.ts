import type { Target } from '../../kinds/kind.ts';
import { jobsOf, missingJobsOf } from '../../kinds/kinds.ts';
import type { PrinterOptions } from '../../output/printer.ts';
import type { WaitOptions } from '../../wait/options.ts';
import { waitForTargets } from '../../wait/wait-for-targets.ts';
import type { App, Connected } from '../app.ts';
import type { OutputFile } from './output-file.ts';
import { openPrinter } from './printer.ts';
import { summarize } from './summary.ts';

/** Above this many Jobs, the last lines of each that failed would bury the summary. */
const MAX_JOBS_WITH_LAST_LINES = 20;

export type FollowOptions = Pick<WaitOptions, 'until' | 'limits' | 'failFast' | 'logs'> &
  Pick<PrinterOptions, 'json' | 'logFormat'> & { summaryFile: OutputFile | undefined };

/** Follows the targets in plain output, and resolves to the exit code. */
export async function followTargets(
  app: App,
  { cluster, namespace }: Connected,
  targets: readonly Target[],
  { until, limits, failFast, logs, json, logFormat, summaryFile }: FollowOptions,
): Promise<number> {
  const jobCount = jobsOf(targets).length + missingJobsOf(targets).length;
  const hasConcurrentJobs = jobCount > 1;
  const printer = openPrinter(app, { json, logFormat, namespace, jobCount, hasConcurrentJobs, printEndings: true });
  summaryFile?.clear();
  const ends = await waitForTargets(cluster, targets, {
    until,
    limits,
    failFast,
    logs,
    wantsLastLines: !logs && jobCount <= MAX_JOBS_WITH_LAST_LINES,
    wantsResults: json || jobCount > 1 || summaryFile !== undefined,
    sink: printer.sink,
    signal: app.signal,
  }).finally(() => printer.close());
  return summarize(app, ends, summaryFile, { paths: { logDir: logs?.logDir } });
}
