import { clipped, joined, padded, type Row, spaces, span } from './row.ts';
import { DIM } from './style.ts';

export type Column = {
  title: string;
  /** That of its widest cell. A column of empty cells is left out. */
  width: number;
  /** How far it may be squeezed. */
  least?: number;
  /** Where squeezing is not enough, columns go, the highest number first. */
  spare?: number;
};

const GAP = 2;

/** The width of each column, 0 for one that is left out. The last one gets what the others leave. */
export function fitColumns(columns: readonly Column[], room: number): number[] {
  const fitted = columns.map(({ title, width, least, spare = 0 }) => {
    const most = width === 0 ? 0 : Math.max(width, title.length);
    return { most, width: Math.min(most, least ?? most), spare };
  });
  const free = (): number => room + GAP - fitted.reduce((sum, { width }) => sum + (width && width + GAP), 0);
  for (const column of fitted.filter(({ spare }) => spare > 0).sort((a, b) => b.spare - a.spare)) {
    if (free() < 0) column.width = column.most = 0;
  }
  for (const column of fitted) column.width += Math.max(0, Math.min(column.most - column.width, free()));
  return fitted.map(({ width }) => width);
}

export function tableRow(cells: readonly Row[], widths: readonly number[]): Row {
  const shown = widths.flatMap((width, at) => (width > 0 ? [padded(clipped(cells[at] ?? [], width), width)] : []));
  return joined(shown, spaces(GAP));
}

export function tableHeading(columns: readonly Column[], widths: readonly number[]): Row {
  const titles = columns.map(({ title }) => [span(title, DIM)]);
  return tableRow(titles, widths);
}
