import { paramsText, podsCell, queueCell } from '../../output/cells.ts';
import type { JobReport } from '../../state/report.ts';

export const CELLS = ['namespace', 'name', 'state', 'queue', 'pods', 'done', 'params', 'why'] as const;
export type JobCells = Record<(typeof CELLS)[number], string>;

/** No window is wider, and a result or a message can be kilobytes. */
const MAX_CELL_LENGTH = 500;

/** A Job's cells in the list, except those that depend on the current time. */
export function cellsOf(report: JobReport): JobCells {
  const { namespace, name, state, queue, counts } = report;
  return {
    namespace,
    name,
    state,
    queue: queueCell(queue),
    pods: podsCell(report),
    done: (counts.completions ?? 0) > 1 ? `${counts.succeeded}/${counts.completions}` : '',
    params: paramsText(report.params).slice(0, MAX_CELL_LENGTH),
    why: ((state === 'succeeded' && resultOf(report)) || report.message).slice(0, MAX_CELL_LENGTH),
  };
}

/** The result on one line, with its whitespace collapsed. */
export function resultOf({ result }: JobReport): string {
  return (result ?? '').replace(/\s+/g, ' ').trim();
}
