import { printable } from '../support/text.ts';
import { textWidth, truncate } from '../support/width.ts';

export const COLUMN_GAP = '   ';
const MIN_LAST_WIDTH = 20;

export type Cell = string | { text: string; paint: (text: string) => string };

export type TableOptions = {
  noHeaders?: boolean;
  /** Omits a column that is empty in every row. */
  dropEmpty?: boolean;
  /** Fills empty cells, except in the last column, so that `awk` finds the same fields in each row. */
  blank?: string;
  /** Truncates the last column to fit this width. */
  width?: number;
};

/** Rows whose keys are the headers, in kubectl's layout. Every cell is made printable. */
export function table(rows: readonly Record<string, Cell>[], options: TableOptions = {}): string[] {
  const textOf = (cell: Cell = ''): string => printable(typeof cell === 'string' ? cell : cell.text);
  const names = Object.keys(rows[0] ?? {}).filter(
    (name) => !options.dropEmpty || rows.some((row) => textOf(row[name])),
  );
  const all = options.noHeaders ? rows : [Object.fromEntries(names.map((name) => [name, name])), ...rows];
  const texts = all.map((row) =>
    names.map((name, column) => textOf(row[name]) || (column < names.length - 1 && options.blank) || ''),
  );
  const last = names.length - 1;
  // Nothing follows the last column, so its cells need no measuring.
  const cellWidths = texts.map((row) => row.slice(0, last).map(textWidth));
  const widths = names
    .slice(0, last)
    .map((_, column) => cellWidths.reduce((max, row) => Math.max(max, row[column] ?? 0), 0));
  const used = widths.reduce((sum, width) => sum + width + COLUMN_GAP.length, 0);
  const fit = (text: string): string =>
    options.width ? truncate(text, Math.max(MIN_LAST_WIDTH, options.width - used)) : text;
  return texts.map((row, rowIndex) => {
    const cells = row.map((text, column) => {
      const cell = all[rowIndex]?.[names[column] ?? ''];
      const shown = column === last ? fit(text) : text;
      const padding = (widths[column] ?? 0) - (cellWidths[rowIndex]?.[column] ?? 0);
      return (typeof cell === 'object' ? cell.paint(shown) : shown) + ' '.repeat(padding);
    });
    return cells.join(COLUMN_GAP).trimEnd();
  });
}
