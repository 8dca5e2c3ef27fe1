import type { EndEvent } from '../../events/events.ts';
import { refOf } from '../../events/job-ref.ts';
import { countsText } from '../../state/counts.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { Interruption } from '../../support/host.ts';
import { endingFromError, endingFromReport } from '../../wait/endings.ts';
import type { AwaitedJobs } from '../../wait/awaited-jobs.ts';
import { timedOut } from '../../wait/errors.ts';
import { absentEnds } from '../../wait/wait-for-awaited.ts';
import type { App, Connected } from '../app.ts';
import { createLiveJobs, showLiveView, type LiveViewOptions } from '../common/live-view.ts';
import type { OutputFile } from '../common/output-file.ts';
import { openPrinter } from '../common/printer.ts';
import { summarize } from '../common/summary.ts';
import { showAwaitedJobs } from './awaited-view.ts';

/** Shows the live view, then prints a summary, since the alternate screen keeps no scrollback. */
export async function watchInView(
  app: App,
  connected: Connected,
  options: LiveViewOptions,
  summaryFile: OutputFile | undefined,
): Promise<number> {
  if (options.jobs.length > 0) summaryFile?.clear();
  const live = createLiveJobs(connected.cluster, options, app.signal);
  const { reports } = await showLiveView(app, connected, live, options, options.jobs).finally(() =>
    live.tracker.stop(),
  );
  if (options.jobs.length === 0) {
    app.console.say(countsText(reports) || 'no Jobs');
    app.signal.throwIfAborted();
    return EXIT.success;
  }
  return printEnds(
    app,
    connected,
    reports.map((report) => endOnQuit(report, app.signal)),
    summaryFile,
  );
}

export async function watchAwaitedInView(
  app: App,
  connected: Connected,
  awaited: AwaitedJobs,
  {
    timeoutMs,
    color,
    summaryFile,
  }: Pick<LiveViewOptions, 'color'> & { timeoutMs: number; summaryFile: OutputFile | undefined },
): Promise<number> {
  summaryFile?.clear();
  const reports = await showAwaitedJobs(app, connected, awaited, timeoutMs, color);
  const cause = reports.length === 0 ? timedOut(timeoutMs) : new Interruption('quit', EXIT.interrupted);
  const ends = [...reports.map((report) => endOnQuit(report, app.signal)), ...absentEnds(awaited, cause)];
  return printEnds(app, connected, ends, summaryFile);
}

function printEnds(app: App, { namespace }: Connected, ends: EndEvent[], summaryFile: OutputFile | undefined): number {
  const printer = openPrinter(app, { json: false, namespace, jobCount: ends.length, printEndings: true });
  for (const end of ends) void printer.sink(end);
  printer.close();
  return summarize(app, ends, summaryFile, { followsLogs: true });
}

function endOnQuit(report: JobReport, signal: AbortSignal): EndEvent {
  const status = [report.state, report.message].filter(Boolean).join(': ');
  const cause: unknown = signal.reason ?? new Interruption(`quit while it is ${status}`, EXIT.interrupted);
  const ending = isEnd(report.state) ? endingFromReport(report) : endingFromError(cause, report);
  return { type: 'end', job: refOf(report), ending };
}
