import { printable } from '../support/text.ts';

const GAP = '   ';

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
  const widths = names.map((_, column) => texts.reduce((max, row) => Math.max(max, row[column]?.length ?? 0), 0));
  const used = widths.slice(0, -1).reduce((sum, width) => sum + width + GAP.length, 0);
  const lastColumnWidth = Math.max(20, (options.width ?? Infinity) - used);
  return texts.map((row, rowIndex) => {
    const cells = row.map((text, column) => {
      const cell = all[rowIndex]?.[names[column] ?? ''];
      const isLast = column === names.length - 1;
      const shown = isLast && text.length > lastColumnWidth ? `${text.slice(0, lastColumnWidth - 1)}…` : text;
      return (
        (typeof cell === 'object' ? cell.paint(shown) : shown) +
        ' '.repeat(isLast ? 0 : (widths[column] ?? 0) - text.length)
      );
    });
    return cells.join(GAP).trimEnd();
  });
}
