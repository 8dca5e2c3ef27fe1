import type { EndEvent } from '../../events/events.ts';
import { missingJobResult } from '../../results/read.ts';
import { resultsProblem, resultsText } from '../../results/format.ts';
import { UNDECLARED, type ResultItem } from '../../state/result.ts';
import { explain } from '../../support/errors.ts';
import type { App } from '../app.ts';
import type { OutputFile } from '../common/output-file.ts';

/** Returns whether the file has the result of all that succeeded. */
export function writeResultFile(app: App, file: OutputFile, ends: readonly EndEvent[]): boolean {
  const items = ends.flatMap((end, position) => itemsOf(end, position, ends.length === 1));
  try {
    file.write(resultsText(items, undefined));
    const problem = resultsProblem(items.filter(({ state }) => state === 'succeeded'));
    if (problem) throw problem;
    return true;
  } catch (error) {
    app.reportError(explain(error));
    return false;
  }
}

function itemsOf({ job, ending, params }: EndEvent, position: number, isOnly: boolean): ResultItem[] {
  const pointParams = params ?? ending.report?.params ?? null;
  const missing = {
    ...missingJobResult(job.name, pointParams && (ending.report?.sweep?.index ?? position), pointParams),
    alone: pointParams === null,
  };
  const items = ending.results ?? [
    { ...missing, state: ending.state, exitCode: ending.exitCode, result: ending.state ? UNDECLARED : missing.result },
  ];
  return items.map((item) => ({ ...item, alone: item.alone && isOnly }));
}
