import type { SessionOptions } from '../../wait/session.ts';
import { absentFrom, waitWithSweeps } from '../../wait/wait-for-points.ts';
import { nameOf, type Job } from '../../objects/kubernetes.ts';
import type { PrinterOptions } from '../../output/printer.ts';
import type { App, Connected } from '../app.ts';
import { closeWith, openPrinter } from './closing.ts';
import type { TimeLimits } from './flags.ts';
import type { OutputFile } from './output-file.ts';
import { jobName } from './targets.ts';

/** Among more Jobs than this, the last lines of each that failed would bury the summary. */
const MOST_JOBS_WITH_LAST_LINES = 20;

export type NamedFollowing = TimeLimits &
  Pick<SessionOptions, 'until' | 'failFast' | 'logs'> &
  Pick<PrinterOptions, 'json' | 'logFormat'> & { summaryFile: OutputFile | undefined };

/** Follows the Jobs that the names stood for, in plain output, and resolves to the exit code. */
export async function followNamed(
  app: App,
  { cluster, namespace }: Connected,
  names: readonly string[],
  jobs: readonly Job[],
  following: NamedFollowing,
): Promise<number> {
  const { json, logs, summaryFile } = following;
  const jobNames = new Set(jobs.map(nameOf));
  const sweeps = [...new Set(names.map(jobName))].filter((name) => !jobNames.has(name));
  const jobCount = jobs.length + sweeps.flatMap((sweep) => absentFrom(sweep, jobs)).length;
  const printer = openPrinter(app, {
    json,
    logFormat: following.logFormat,
    namespace,
    jobCount,
    hasConcurrentJobs: jobCount > 1,
    printEndings: true,
  });
  const ends = await waitWithSweeps(cluster, jobs, sweeps, {
    ...following,
    wantsLastLines: !logs && jobCount <= MOST_JOBS_WITH_LAST_LINES,
    wantsResults: json || jobCount > 1 || summaryFile !== undefined,
    sink: printer.sink,
    signal: app.signal,
  }).finally(() => printer.close());
  return closeWith(app, ends, summaryFile);
}
