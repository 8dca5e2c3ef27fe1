import { paramsText, queueCell } from '../../output/cells.ts';
import { isEnd, type JobReport } from '../../state/report.ts';

export const CELLS = ['namespace', 'name', 'state', 'queue', 'pods', 'done', 'params', 'why'] as const;
export type Cells = Record<(typeof CELLS)[number], string>;

/** No window is wider, and a result or a message can be kilobytes. */
const LONGEST_CELL = 500;

/** What the list says of a Job, apart from its times. */
export function cellsOf(report: JobReport): Cells {
  const { namespace, name, state, queue, counts } = report;
  return {
    namespace,
    name,
    state,
    queue: queueCell(queue),
    pods: isEnd(state) ? '-' : `${counts.running}/${counts.parallelism}`,
    done: (counts.completions ?? 0) > 1 ? `${counts.succeeded}/${counts.completions}` : '',
    params: paramsText(report.params).slice(0, LONGEST_CELL),
    why: ((state === 'succeeded' && resultOf(report)) || report.message).slice(0, LONGEST_CELL),
  };
}

/** On one line, however it was indented. */
export function resultOf({ result }: JobReport): string {
  return (result ?? '').replace(/\s+/g, ' ').trim();
}
