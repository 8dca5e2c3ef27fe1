import { formatIndexRanges } from '../../support/index-ranges.ts';
import type { IndexGroup, JobReport } from '../../state/report.ts';
import { joined, type Row, spaces, span } from '../text/row.ts';
import { BOLD, DIM, type Style } from '../text/style.ts';
import { LOOK, shares } from './look.ts';

type Outcome = IndexGroup['outcome'];

/** A cell that stands for several indexes shows the last of these among them. */
const OUTCOMES: readonly Outcome[] = ['succeeded', 'pending', 'running', 'stuck', 'failed'];
const MARKS: Record<Outcome, { cell: string; bar: string; style: Style }> = {
  succeeded: { cell: '■', bar: '█', style: LOOK.succeeded.style },
  failed: { cell: '✗', bar: '▓', style: LOOK.failed.style },
  stuck: { cell: '!', bar: '▚', style: LOOK.stuck.style },
  running: { cell: '●', bar: '░', style: LOOK.running.style },
  pending: { cell: '·', bar: '─', style: DIM },
};
const BAR_ORDER: readonly Outcome[] = ['succeeded', 'failed', 'stuck', 'running', 'pending'];
const CELLS_IN_GROUP = 10;

/** Nothing for a Job of one completion. */
export function progressRows(report: JobReport, width: number): Row[] {
  const total = report.counts.completions ?? 0;
  if (total <= 1) return [];
  const counts = countsOf(report, total);
  const weights = BAR_ORDER.map((outcome) => counts[outcome]);
  const cells = shares(weights, Math.max(10, Math.floor(width * 0.35)));
  const bar = BAR_ORDER.map((outcome, at) => span(MARKS[outcome].bar.repeat(cells[at] ?? 0), MARKS[outcome].style));
  const others = BAR_ORDER.slice(1, -1)
    .filter((outcome) => counts[outcome] > 0)
    .map((outcome) => [span(`${counts[outcome]} ${outcome}`, MARKS[outcome].style)]);
  return [[...bar, spaces(2), ...joined([[span(`${counts.succeeded}/${total}`, BOLD), span(' done')], ...others])]];
}

/** A cell an index, in groups of ten, or a cell for several where they do not fit in `most` rows. */
export function gridRows({ indexes, counts }: JobReport, width: number, most: number): Row[] {
  const total = counts.completions ?? 0;
  if (indexes.length === 0 || total <= 1) return [];
  const labelWidth = String(total - 1).length;
  const note = (each: number): string => (each > 1 ? `  ${each} a cell` : '');
  const fitting = (room: number): number => Math.max(1, Math.floor(room / (CELLS_IN_GROUP + 1))) * CELLS_IN_GROUP;
  const fitsWhole = total <= fitting(width - labelWidth) * most;
  const mostInRow = fitting(width - labelWidth - (fitsWhole ? 0 : note(total).length));
  const each = Math.ceil(total / (mostInRow * most));
  const cells = worstOutcomes(indexes, Math.ceil(total / each), each);

  const rows = Math.ceil(cells.length / mostInRow);
  const inRow = Math.ceil(cells.length / rows / CELLS_IN_GROUP) * CELLS_IN_GROUP;

  return Array.from({ length: rows }, (_, row) => [
    span(String(row * inRow * each).padStart(labelWidth), DIM),
    ...cells.slice(row * inRow, (row + 1) * inRow).map((outcome, at) => {
      const { cell, style } = MARKS[outcome];
      return span(at % CELLS_IN_GROUP === 0 ? ` ${cell}` : cell, style);
    }),
    span(row === 0 ? note(each) : '', DIM),
  ]);
}

/** Which indexes failed or are stuck, by cause. */
export function causeRows({ indexes }: JobReport): Row[] {
  return indexes
    .filter(({ outcome }) => outcome === 'failed' || outcome === 'stuck')
    .map(({ outcome, cause, ranges }) => {
      const which = formatIndexRanges(ranges, 6);
      return [span(`${MARKS[outcome].cell} ${which}`, MARKS[outcome].style), span(`  ${cause ?? outcome}`)];
    });
}

function countsOf({ indexes, counts: { succeeded, running } }: JobReport, total: number): Record<Outcome, number> {
  const counts = { succeeded: 0, failed: 0, stuck: 0, running: 0, pending: 0 };
  // Without indexes a failed pod is tried again, so it is no part of the total.
  if (indexes.length === 0) return { ...counts, succeeded, running, pending: Math.max(0, total - succeeded - running) };
  for (const { outcome, count } of indexes) counts[outcome] += count;
  return counts;
}

function worstOutcomes(groups: readonly IndexGroup[], length: number, each: number): Outcome[] {
  const cells = new Array<Outcome>(length).fill('pending');
  const inOrder = groups.toSorted((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
  for (const { outcome, ranges } of inOrder) {
    for (const [first, last] of ranges) cells.fill(outcome, Math.floor(first / each), Math.floor(last / each) + 1);
  }
  return cells;
}
