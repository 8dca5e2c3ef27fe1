import { withUndelivered } from '../../events/ending.ts';
import type { EndEvent } from '../../events/events.ts';
import { summaryTable } from '../../output/ending-text.ts';
import { endLine } from '../../output/json-events.ts';
import { argumentFor, typedName } from '../../state/names.ts';
import { flagsToContinue, type TakenNameOptions } from '../../submit/existing.ts';
import { explain, withNextStep } from '../../support/errors.ts';
import { counted } from '../../support/text.ts';
import { exitCodeOf } from '../../wait/endings.ts';
import type { App } from '../app.ts';
import type { OutputFile } from './output-file.ts';
import { undeliveredLines, type OutputPaths } from './undelivered.ts';

export type SummaryOptions = {
  isDetached?: boolean;
  /** The command showed logs, so the one that it offers must too. */
  followsLogs?: boolean;
  /** The command was attached to a terminal, so the one that it offers is `attach`. */
  hasTerminal?: boolean;
  /** Only for `run`. */
  names?: TakenNameOptions;
  paths?: OutputPaths;
};

/**
 * Ends a command that followed Jobs: prints the summary, what is left running and what was not delivered.
 * Returns the exit code.
 */
export function summarize(
  app: App,
  ends: readonly EndEvent[],
  summaryFile: OutputFile | undefined,
  { isDetached = false, followsLogs = false, hasTerminal = false, names, paths }: SummaryOptions = {},
): number {
  const { console } = app;
  const isMany = ends.length > 1;
  const stopped = ends.find(({ ending }) => ending.reason === 'Interrupted' || ending.reason === 'ContactLost')?.ending;
  if (isMany && !isDetached) console.sayLines(summaryTable(ends, console.colors, console.stderrColumns));
  if (isMany && stopped) console.sayEvenIfQuiet(withNextStep(stopped.message, stopped.nextStep), console.colors.red);
  const left = ends.filter(({ ending }) => ending.disposition === 'leftInCluster');
  if (left.length > 0)
    console.sayEvenIfQuiet(leftRunningText(app, left, hasTerminal ? 'attach' : followsLogs ? 'watch' : 'wait'));
  const unsubmitted = ends.filter(({ ending }) => ending.state === null && ending.reason === 'Interrupted').length;
  if (isMany && unsubmitted > 0) {
    const flags = names ? flagsToContinue(names) : '--reattach';
    const nextStep = flags ? ` To continue, repeat the run with ${flags}.` : '';
    console.sayEvenIfQuiet(`${counted(unsubmitted, 'Job')} not submitted.${nextStep}`);
  }
  let finalEnds = ends;
  try {
    if (summaryFile) writeSummaryFile(app, summaryFile, ends);
  } catch (error) {
    app.reportError(explain(error));
    finalEnds = ends.map((end) => ({ ...end, ending: withUndelivered(end.ending, ['summary-file']) }));
  }
  for (const line of undeliveredLines(app, finalEnds, { summaryFile: summaryFile?.path, ...paths })) {
    console.sayEvenIfQuiet(line, console.colors.yellow);
  }
  return exitCodeOf(ends.map(({ ending }) => ending));
}

export function writeSummaryFile({ console }: App, file: OutputFile, ends: readonly EndEvent[]): void {
  file.write(ends.map((end) => endLine(end, console.clock.now())).join(''));
}

function leftRunningText(app: App, left: readonly EndEvent[], verb: 'attach' | 'watch' | 'wait'): string {
  const names = new Set(
    left.map(({ job, ending }) => (left.length > 1 && ending.report?.sweep?.name) || argumentFor(job)),
  );
  const [{ job }] = left as [EndEvent];
  const subject =
    left.length === 1
      ? `${typedName(job)} is left running or waiting. Pick it`
      : `${counted(left.length, 'Job')} are left running or waiting. Pick them`;
  return `${subject} up again with: ${app.commandLine([verb, ...names], job.namespace)}`;
}
