import { badLine } from '../text-file.ts';
import { filledCells, type CsvLine } from './csv-lines.ts';

const NUMBER = /^[-+]?(\d[\d.,]*|\.\d+)(e[-+]?\d+)?$/i;
const TOTAL = /^((grand |sub-?)?totals?|sum|summe|gesamt|average)\s*:?$/i;
const UNIT = /^(\(.*\)|\[.*\]|%|-)$/;
const USE_JSON = 'Remove it. If it is a point, write the file as JSON.';

/**
 * A spreadsheet may have a row of units below its header, or of totals at its end. Each would become a Job. Refuses one
 * that is plain to see, and returns a notice for a row that merely looks odd.
 */
export function checkSummaryRows(body: readonly CsvLine[], file: string): string[] {
  const [first, last] = [body[0], body.at(-1)];
  if (!first || !last || body.length < 2) return [];
  const [belowFirst, aboveLast] = [body.slice(1), body.slice(0, -1)];
  if (isTotals(last, aboveLast)) throw badLine(file, last.line, 'this looks like a row of totals', USE_JSON);
  if (isUnits(first, belowFirst)) throw badLine(file, first.line, 'this looks like a row of units', USE_JSON);
  const notice = ({ line }: CsvLine, what: string): string =>
    `warning: ${file}: took line ${line} as a point; if it holds ${what}, remove it`;
  return [
    ...(hasTextForNumbers(first, belowFirst) ? [notice(first, 'units')] : []),
    ...(hasSums(last, aboveLast) || TOTAL.test(filledCells(last)[0] ?? '') ? [notice(last, 'totals')] : []),
  ];
}

const columnOf = (rows: readonly CsvLine[], column: number): string[] => rows.map(({ cells }) => cells[column] ?? '');

const isNumeric = (rows: readonly CsvLine[], column: number): boolean =>
  columnOf(rows, column).every((cell) => NUMBER.test(cell));

/** `sum` alone may be a value, such as a kind of pooling. So the row must also differ from the others. */
function isTotals(row: CsvLine, others: readonly CsvLine[]): boolean {
  if (!TOTAL.test(filledCells(row)[0] ?? '')) return false;
  const isOdd = (cell: string, column: number): boolean =>
    cell === '' ? !columnOf(others, column).includes('') : !NUMBER.test(cell) && isNumeric(others, column);
  return row.cells.some(isOdd) || columnsWithSums(row, others).length > 0;
}

function isUnits(row: CsvLine, others: readonly CsvLine[]): boolean {
  return hasTextForNumbers(row, others) && filledCells(row).every((cell) => UNIT.test(cell));
}

/** Whether the row has no number at all, and text in a column of numbers. */
function hasTextForNumbers({ cells }: CsvLine, others: readonly CsvLine[]): boolean {
  return !cells.some((cell) => NUMBER.test(cell)) && cells.some((cell, column) => cell && isNumeric(others, column));
}

/** 1, 2, 3 ends in its own sum, so one column is not enough. */
function hasSums(row: CsvLine, others: readonly CsvLine[]): boolean {
  const sums = columnsWithSums(row, others).length;
  return sums > 0 && sums === filledCells(row).length && row.cells.length > 1;
}

function columnsWithSums({ cells }: CsvLine, others: readonly CsvLine[]): string[] {
  const valueOf = (cell: string): number => Number(cell.replace(',', '.'));
  return cells.filter((cell, column) => {
    if (others.length < 2 || !NUMBER.test(cell)) return false;
    const sum = columnOf(others, column).reduce((total, other) => total + valueOf(other), 0);
    return sum !== 0 && Math.abs(sum - valueOf(cell)) <= Math.abs(sum) * 1e-9;
  });
}
