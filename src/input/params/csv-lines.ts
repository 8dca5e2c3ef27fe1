import { CsvError, parse } from 'csv-parse/sync';
import { badLine, linesOf, type TextFile } from '../text-file.ts';
import { MAX_CELLS, MAX_ROW_LENGTH, rowTooLong, tooManyCells } from './rows.ts';

export type CsvFile = { name: string; bytes: Buffer };

/** One row of the file that is not blank. */
export type CsvLine = { line: number; cells: string[] };

export const filledCells = ({ cells }: CsvLine): string[] => cells.filter(Boolean);

/**
 * Drops trailing empty rows and refuses overlong ones, both of which csv-parse is slow on. A spreadsheet export can end
 * in a million rows of separators.
 */
export function toCsvFile({ name, text }: TextFile): CsvFile {
  let end = text.length;
  while (end > 0 && ',; \t\n'.includes(text.charAt(end - 1))) end--;
  end += text.slice(end).search(/\n|$/);
  const kept = text.slice(0, end);
  for (const line of linesOf(kept)) if (line.text.length > MAX_ROW_LENGTH) throw rowTooLong(name, line.number);
  return { name, bytes: Buffer.from(kept) };
}

/** Reads up to `maxRows` rows. With `isGuess`, the delimiter may be wrong, so a quoting error only stops the read. */
export function readLines(file: CsvFile, delimiter: string, maxRows: number, isGuess = false): CsvLine[] {
  const lines: CsvLine[] = [];
  let cellCount = 0;
  try {
    parse(file.bytes, {
      delimiter,
      record_delimiter: '\n',
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      to: maxRows,
      on_record: (cells: string[], { lines: lastLine }) => {
        if ((cellCount += cells.length) > MAX_CELLS && !isGuess) throw tooManyCells(file.name);
        lines.push({ line: lastLine - (cells.join('').split('\n').length - 1), cells });
        return cells;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (isGuess) return lines;
    const isOpen = error.code === 'CSV_QUOTE_NOT_CLOSED';
    const line = isOpen ? (lines.at(-1)?.line ?? 0) + 1 : Number(error.lines);
    const problem = isOpen ? 'a quote that opens here or below is never closed' : 'text follows a closing quote';
    throw badLine(file.name, line, problem, 'Put the whole value in quotes, and write a quote within it twice.');
  }
  return lines;
}
