import { exitCodeOf } from '../../wait/endings.ts';
import type { EndEvent } from '../../events/events.ts';
import { summaryTable } from '../../output/ending-text.ts';
import { endLine } from '../../output/json-events.ts';
import { Printer, type PrinterOptions } from '../../output/printer.ts';
import { explain, withNextStep } from '../../support/errors.ts';
import { counted } from '../../support/text.ts';
import type { App } from '../app.ts';
import type { OutputFile } from './output-file.ts';

/** A printer that also takes the app's warnings, errors and news of contact. */
export function openPrinter(app: App, options: PrinterOptions): Printer {
  const printer = new Printer(app.console, options);
  app.redirectEvents((event) => void printer.sink(event));
  return printer;
}

/** With `-o json`, an error that comes before any Job is known is an event too. Returns whether it is set. */
export function startJsonEvents(app: App, { output, namespace }: { output?: string; namespace?: string }): boolean {
  const json = output === 'json';
  if (json) openPrinter(app, { json, namespace: namespace ?? null, jobCount: 0, printEndings: false });
  return json;
}

/** Ends a command that followed Jobs: the summary, what is left running, and the exit code. */
export function closeWith(
  app: App,
  ends: readonly EndEvent[],
  summaryFile: OutputFile | undefined,
  { isDetached = false } = {},
): number {
  const { console } = app;
  const stopped = ends.find(({ ending }) => ['Interrupted', 'ContactLost'].includes(ending.reason))?.ending;
  if (ends.length > 1 && !isDetached) console.sayLines(summaryTable(ends, console.colors));
  if (ends.length > 1 && stopped)
    console.sayEvenIfQuiet(withNextStep(stopped.message, stopped.nextStep), console.colors.red);
  const left = ends.filter(({ ending }) => ending.disposition === 'leftInCluster');
  if (left.length > 0) console.sayEvenIfQuiet(pickUpText(app, left));
  const unsubmitted = ends.filter(({ ending }) => ending.state === null && ending.reason === 'Interrupted').length;
  if (ends.length > 1 && unsubmitted > 0)
    console.sayEvenIfQuiet(
      `${counted(unsubmitted, 'Job')} not submitted. To carry on, repeat the run with --reattach.`,
    );
  try {
    summaryFile?.write(ends.map((end) => endLine(end, console.clock.now())).join(''));
  } catch (error) {
    app.reportError(explain(error));
  }
  return exitCodeOf(ends.map(({ ending }) => ending));
}

function pickUpText(app: App, left: readonly EndEvent[]): string {
  const names = [
    ...new Set(left.map(({ job, ending }) => (left.length > 1 && ending.report?.sweep?.name) || job.name)),
  ];
  const [{ job }] = left as [EndEvent];
  const what =
    left.length === 1
      ? `job/${job.name} is left running or waiting. Pick it`
      : `${counted(left.length, 'Job')} are left running or waiting. Pick them`;
  return `${what} up again with: ${app.commandLine(['wait', ...names], job.namespace)}`;
}
