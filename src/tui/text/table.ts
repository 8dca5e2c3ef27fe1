import { clipped, joined, padded, type ScreenRow, spaces, span } from './row.ts';
import { DIM } from './style.ts';

export type TableColumn = {
  title: string;
  /** The width of its widest cell. A column of width 0 is left out. */
  width: number;
  /** How far it may shrink. By default it does not. */
  minWidth?: number;
  /** If shrinking is not enough, columns are dropped, highest number first. Without one it is never dropped. */
  dropOrder?: number;
};

const GAP = 2;

/** The width of each column, 0 for one that is left out. Spare width goes to the columns from left to right. */
export function fitColumns(columns: readonly TableColumn[], available: number): number[] {
  const fitted = columns.map(({ title, width, minWidth, dropOrder = 0 }) => {
    const maxWidth = width === 0 ? 0 : Math.max(width, title.length);
    return { maxWidth, width: Math.min(maxWidth, minWidth ?? maxWidth), dropOrder };
  });
  const free = (): number => available + GAP - fitted.reduce((sum, { width }) => sum + (width && width + GAP), 0);
  for (const column of fitted.filter(({ dropOrder }) => dropOrder > 0).sort((a, b) => b.dropOrder - a.dropOrder)) {
    if (free() < 0) column.width = column.maxWidth = 0;
  }
  for (const column of fitted) column.width += Math.max(0, Math.min(column.maxWidth - column.width, free()));
  return fitted.map(({ width }) => width);
}

export function tableRow(cells: readonly ScreenRow[], widths: readonly number[]): ScreenRow {
  const shown = widths.flatMap((width, column) =>
    width > 0 ? [padded(clipped(cells[column] ?? [], width), width)] : [],
  );
  return joined(shown, spaces(GAP));
}

export function tableHeading(columns: readonly TableColumn[], widths: readonly number[]): ScreenRow {
  const titles = columns.map(({ title }) => [span(title, DIM)]);
  return tableRow(titles, widths);
}
