import { endingByError, endingOf } from '../../wait/endings.ts';
import type { EndEvent } from '../../events/events.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import { countsText } from '../../state/sweep.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { Interruption } from '../../support/host.ts';
import type { App, Connected } from '../app.ts';
import { closeWith, openPrinter } from '../common/closing.ts';
import { showLiveView, type Viewing } from '../common/live-view.ts';
import type { OutputFile } from '../common/output-file.ts';

/** Shows the live view, and leaves a summary behind, since its screen keeps no scrollback. */
export async function watchInView(
  app: App,
  connected: Connected,
  viewing: Viewing,
  summaryFile: OutputFile | undefined,
): Promise<number> {
  const reports = await showLiveView(app, connected, viewing);
  if (viewing.jobs.length === 0) {
    app.console.say(countsText(reports) || 'no Jobs');
    app.signal.throwIfAborted();
    return EXIT.success;
  }
  const printer = openPrinter(app, {
    json: false,
    namespace: connected.namespace,
    jobCount: reports.length,
    printEndings: true,
  });
  const ends = reports.map((report) => endOnQuitting(report, app.signal));
  for (const end of ends) void printer.sink(end);
  printer.close();
  return closeWith(app, ends, summaryFile);
}

function endOnQuitting(report: JobReport, signal: AbortSignal): EndEvent {
  const standing = [report.state, report.message].filter(Boolean).join(': ');
  const why: unknown = signal.reason ?? new Interruption(`quit while it is ${standing}`, EXIT.interrupted);
  return { type: 'end', job: report, ending: isEnd(report.state) ? endingOf(report) : endingByError(why, report) };
}
