import type { EndEvent } from '../../events/events.ts';
import { missingJobResult } from '../../results/read.ts';
import { resultsProblem, resultsText } from '../../results/format.ts';
import type { Result, ResultItem } from '../../state/result.ts';
import type { OutputFile } from '../common/output-file.ts';

const UNREAD: Result = { kind: 'missing', problem: 'it has no --result, or kjob stopped before reading it' };

/** Throws unless the file gets the result of all that succeeded. */
export function writeResultFile(file: OutputFile, ends: readonly EndEvent[]): void {
  const items = ends.flatMap((end, position) => itemsOf(end, position, ends.length === 1));
  file.write(resultsText(items, undefined));
  const problem = resultsProblem(items.filter(({ state }) => state === 'succeeded'));
  if (problem) throw problem;
}

function itemsOf({ job, ending, params }: EndEvent, position: number, isOnly: boolean): ResultItem[] {
  const pointParams = params ?? ending.report?.params ?? null;
  const missing = {
    ...missingJobResult(job.name, pointParams && (ending.report?.sweep?.index ?? position), pointParams),
    alone: pointParams === null,
  };
  const items = ending.results ?? [
    { ...missing, state: ending.state, exitCode: ending.exitCode, result: ending.state ? UNREAD : missing.result },
  ];
  return items.map((item) => ({ ...item, alone: item.alone && isOnly }));
}
