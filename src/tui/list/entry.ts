import { gpusCell, paramsText, podsCell, queueCell } from '../../output/cells.ts';
import { argumentFor } from '../../state/names.ts';
import { isEnd, type JobReport, type State } from '../../state/report.ts';
import { printable } from '../../support/text.ts';
import { parseTime } from '../../support/time.ts';
import { textWidth } from '../../support/width.ts';

export const CELLS = ['namespace', 'name', 'state', 'queue', 'gpus', 'pods', 'done', 'params', 'why'] as const;
export type JobCells = Record<(typeof CELLS)[number], string>;

/** One row of the list: a Job, or a group of them. Times are milliseconds of the epoch, or NaN. */
export type ListEntry = {
  /** A Job's uid, or a group's key. */
  key: string;
  /** For a group, the Job that speaks for it. */
  report: JobReport;
  /** Only for a group. */
  members?: JobReport[];
  state: State;
  cells: JobCells;
  widths: number[];
  searchText: string;
  created: number;
  started: number;
  finished: number;
  /** Sorts `run-2` before `run-10`. */
  sortName: string;
  /** It is stuck, or one of its pods is. */
  isStuck: boolean;
};

/** No window is wider, and a result or a message can be kilobytes. */
export const MAX_CELL_LENGTH = 500;

const entries = new WeakMap<JobReport, ListEntry>();

export function entryOf(report: JobReport): ListEntry {
  const cached = entries.get(report);
  if (cached) return cached;
  const { uid, namespace, state, queue, counts, pods } = report;
  const entry = {
    key: uid,
    report,
    state,
    ...withCells({
      namespace,
      name: argumentFor(report),
      state,
      queue: queueCell(queue),
      gpus: gpusCell(report),
      pods: podsCell(report),
      done: (counts.completions ?? 0) > 1 ? `${counts.succeeded}/${counts.completions}` : '',
      params: paramsText(report.params).slice(0, MAX_CELL_LENGTH),
      why: ((state === 'succeeded' && resultOf(report)) || report.message).slice(0, MAX_CELL_LENGTH),
    }),
    created: parseTime(report.createdAt),
    started: parseTime(report.startedAt),
    finished: parseTime(report.finishedAt),
    isStuck: state === 'stuck' || (!isEnd(state) && pods.some(({ stuck }) => stuck)),
  };
  entries.set(report, entry);
  return entry;
}

export function withCells(cells: JobCells): Pick<ListEntry, 'cells' | 'widths' | 'searchText' | 'sortName'> {
  const texts = CELLS.map((name) => printable(cells[name]));
  return {
    cells,
    widths: texts.map(textWidth),
    searchText: texts.slice(1).join(' '),
    sortName: `${cells.namespace} ${cells.name.replace(/\d+/g, (digits) => digits.padStart(12, '0'))}`,
  };
}

/** The result on one line, with its whitespace collapsed. */
export const resultOf = ({ result }: JobReport): string => (result ?? '').replace(/\s+/g, ' ').trim();
