import { columnsOf, type ResultColumn } from '../results/columns.ts';
import { cellText, fieldsOf } from '../results/value.ts';
import type { ResultItem } from '../state/result.ts';
import { printable } from '../support/text.ts';
import { textWidth, truncate } from '../support/width.ts';
import { COLUMN_GAP, table } from './table.ts';

const MAX_CELL_WIDTH = 40;
const SIGNIFICANT_DIGITS = 6;

/** `omitted` are the columns that did not fit. */
export type ResultTable = { lines: string[]; omitted: string[] };

/** The columns of `-o csv` under the same names, less those that repeat others. The sorted one always stays. */
export function resultTable(
  items: readonly ResultItem[],
  { width = Infinity, sortedBy }: { width?: number; sortedBy?: string },
): ResultTable {
  const columns = columnsOf(items)
    .filter((column) => column.name === sortedBy || isInformative(column, items))
    .map(({ name, cells }) => {
      // An object is shown by the columns of its fields.
      const texts = cells.map((cell) => (name === 'result' && fieldsOf(cell).length > 0 ? '' : shortText(cell)));
      return {
        name,
        texts,
        width: [printable(name), ...texts].reduce((max, text) => Math.max(max, textWidth(text)), 0),
      };
    });
  const kept = new Set(columns.filter(({ name }) => ['job', 'index', sortedBy].includes(name)));
  let used = [...kept].reduce((sum, column) => sum + column.width + COLUMN_GAP.length, -COLUMN_GAP.length);
  for (const column of columns) {
    if (kept.has(column) || used + COLUMN_GAP.length + column.width > width) continue;
    used += COLUMN_GAP.length + column.width;
    kept.add(column);
  }
  const shown = columns.filter((column) => kept.has(column));
  const rows = items.map((_, row) => Object.fromEntries(shown.map(({ name, texts }) => [name, texts[row] || '-'])));
  return { lines: table(rows), omitted: columns.filter((column) => !kept.has(column)).map(({ name }) => name) };
}

function isInformative({ name, cells }: ResultColumn, items: readonly ResultItem[]): boolean {
  if (name === 'index')
    return items.some(({ job, index, params }) => index !== null && !(params && job.endsWith(`-${index}`)));
  if (name === 'exitCode') return cells.some(Boolean);
  if (name === 'state') return cells.some((state) => state !== 'succeeded');
  return name !== 'result' || cells.some((cell) => cell !== null && fieldsOf(cell).length === 0);
}

function shortText(cell: unknown): string {
  const isFraction = typeof cell === 'number' && !Number.isInteger(cell) && Math.abs(cell) < 10 ** SIGNIFICANT_DIGITS;
  if (isFraction) return String(Number(cell.toPrecision(SIGNIFICANT_DIGITS)));
  return truncate(printable(cellText(cell)), MAX_CELL_WIDTH);
}
