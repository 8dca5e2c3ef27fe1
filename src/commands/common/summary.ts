import type { EndEvent } from '../../events/events.ts';
import { summaryTable } from '../../output/ending-text.ts';
import { endLine } from '../../output/json-events.ts';
import { explain, withNextStep } from '../../support/errors.ts';
import { counted } from '../../support/text.ts';
import { exitCodeOf } from '../../wait/endings.ts';
import type { App } from '../app.ts';
import type { OutputFile } from './output-file.ts';

/** Ends a command that followed Jobs: prints the summary and what is left running, and returns the exit code. */
export function summarize(
  app: App,
  ends: readonly EndEvent[],
  summaryFile: OutputFile | undefined,
  { isDetached = false } = {},
): number {
  const { console } = app;
  const isMany = ends.length > 1;
  const stopped = ends.find(({ ending }) => ending.reason === 'Interrupted' || ending.reason === 'ContactLost')?.ending;
  if (isMany && !isDetached) console.sayLines(summaryTable(ends, console.colors));
  if (isMany && stopped) console.sayEvenIfQuiet(withNextStep(stopped.message, stopped.nextStep), console.colors.red);
  const left = ends.filter(({ ending }) => ending.disposition === 'leftInCluster');
  if (left.length > 0) console.sayEvenIfQuiet(leftRunningText(app, left));
  const unsubmitted = ends.filter(({ ending }) => ending.state === null && ending.reason === 'Interrupted').length;
  if (isMany && unsubmitted > 0) {
    console.sayEvenIfQuiet(
      `${counted(unsubmitted, 'Job')} not submitted. To continue, repeat the run with --reattach.`,
    );
  }
  try {
    summaryFile?.write(ends.map((end) => endLine(end, console.clock.now())).join(''));
  } catch (error) {
    app.reportError(explain(error));
  }
  return exitCodeOf(ends.map(({ ending }) => ending));
}

function leftRunningText(app: App, left: readonly EndEvent[]): string {
  const names = new Set(left.map(({ job, ending }) => (left.length > 1 && ending.report?.sweep?.name) || job.name));
  const [{ job }] = left as [EndEvent];
  const subject =
    left.length === 1
      ? `job/${job.name} is left running or waiting. Pick it`
      : `${counted(left.length, 'Job')} are left running or waiting. Pick them`;
  return `${subject} up again with: ${app.commandLine(['wait', ...names], job.namespace)}`;
}
