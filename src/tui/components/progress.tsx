import type { ReactNode } from 'react';
import type { IndexGroup, JobReport } from '../../state/report.ts';
import { formatIndexRanges } from '../../support/index-ranges.ts';
import { stackedBar } from '../pane/bar.ts';
import { span, type Spans } from '../pane/spans.ts';
import { DIM, STATE_THEME, type Style } from '../theme.ts';
import { Field, Joined, Styled, Text } from './text.tsx';

type CellOutcome = IndexGroup['outcome'];

/** A cell that covers several indexes shows the most severe outcome among them. */
const BY_SEVERITY: readonly CellOutcome[] = ['succeeded', 'pending', 'running', 'stuck', 'failed'];
const MARKS: Record<CellOutcome, { cell: string; bar: string; style: Style }> = {
  succeeded: { cell: '■', bar: '█', style: STATE_THEME.succeeded.style },
  failed: { cell: '✗', bar: '▓', style: STATE_THEME.failed.style },
  stuck: { cell: '!', bar: '▚', style: STATE_THEME.stuck.style },
  running: { cell: '●', bar: '░', style: STATE_THEME.running.style },
  pending: { cell: '·', bar: '─', style: DIM },
};
const BAR_ORDER: readonly CellOutcome[] = ['succeeded', 'failed', 'stuck', 'running', 'pending'];
const CELLS_IN_GROUP = 10;

/** A bar and, for an Indexed Job, a grid. Nothing for a Job with a single completion. */
export function Progress({ report, width, isTall }: { report: JobReport; width: number; isTall: boolean }): ReactNode {
  const total = report.counts.completions ?? 0;
  if (total <= 1) return null;
  const counts = countsOf(report, total);
  const bar = BAR_ORDER.map((outcome) => ({ ...MARKS[outcome], weight: counts[outcome] }));
  const others = BAR_ORDER.slice(1, -1).map(
    (outcome) => counts[outcome] > 0 && <Text {...MARKS[outcome].style}>{`${counts[outcome]} ${outcome}`}</Text>,
  );
  const problems = report.indexes.filter(({ outcome }) => outcome === 'failed' || outcome === 'stuck');
  const causes = problems
    .slice(0, isTall ? 3 : 1)
    .map(({ outcome, cause, ranges }) => [
      span(`${MARKS[outcome].cell} ${formatIndexRanges(ranges, 6)}`, MARKS[outcome].style),
      span(`  ${cause ?? outcome}`),
    ]);
  return (
    <>
      <Field label="Progress">
        <Text>
          <Styled spans={stackedBar(bar, Math.max(10, Math.floor(width * 0.35)))} />
          <Text bold>{`  ${counts.succeeded}/${total}`}</Text> <Joined parts={['done', ...others]} />
        </Text>
      </Field>
      {report.indexes.length > 0 && (
        <Field label="Indexes">
          {[...gridRows(report.indexes, total, width, isTall ? 4 : 2), ...causes].map((spans, row) => (
            <Styled key={row} spans={spans} />
          ))}
        </Field>
      )}
    </>
  );
}

/** One cell per index, in groups of ten. If they do not fit in `maxRows`, each cell covers several indexes. */
function gridRows(indexes: readonly IndexGroup[], total: number, width: number, maxRows: number): Spans[] {
  const labelWidth = String(total - 1).length;
  const note = (indexesPerCell: number): string => (indexesPerCell > 1 ? `  ${indexesPerCell} per cell` : '');
  const cellsThatFit = (columns: number): number =>
    Math.max(1, Math.floor(columns / (CELLS_IN_GROUP + 1))) * CELLS_IN_GROUP;
  const fitsUngrouped = total <= cellsThatFit(width - labelWidth) * maxRows;
  const maxPerRow = cellsThatFit(width - labelWidth - (fitsUngrouped ? 0 : note(total).length));
  const indexesPerCell = Math.ceil(total / (maxPerRow * maxRows));
  const cells = worstOutcomes(indexes, Math.ceil(total / indexesPerCell), indexesPerCell);
  const rows = Math.ceil(cells.length / maxPerRow);
  const perRow = Math.ceil(cells.length / rows / CELLS_IN_GROUP) * CELLS_IN_GROUP;
  return Array.from({ length: rows }, (_, row) => [
    span(String(row * perRow * indexesPerCell).padStart(labelWidth), DIM),
    ...cells.slice(row * perRow, (row + 1) * perRow).map((outcome, index) => {
      const { cell, style } = MARKS[outcome];
      return span(index % CELLS_IN_GROUP === 0 ? ` ${cell}` : cell, style);
    }),
    span(row === 0 ? note(indexesPerCell) : '', DIM),
  ]);
}

function countsOf({ indexes, counts: { succeeded, running } }: JobReport, total: number): Record<CellOutcome, number> {
  const counts = { succeeded: 0, failed: 0, stuck: 0, running: 0, pending: 0 };
  // In a non-indexed Job a failed pod is retried, so failures are not part of the total.
  if (indexes.length === 0) return { ...counts, succeeded, running, pending: Math.max(0, total - succeeded - running) };
  for (const { outcome, count } of indexes) counts[outcome] += count;
  return counts;
}

function worstOutcomes(groups: readonly IndexGroup[], length: number, indexesPerCell: number): CellOutcome[] {
  const cells = new Array<CellOutcome>(length).fill('pending');
  const sorted = groups.toSorted((a, b) => BY_SEVERITY.indexOf(a.outcome) - BY_SEVERITY.indexOf(b.outcome));
  for (const { outcome, ranges } of sorted) {
    for (const [first, last] of ranges)
      cells.fill(outcome, Math.floor(first / indexesPerCell), Math.floor(last / indexesPerCell) + 1);
  }
  return cells;
}
