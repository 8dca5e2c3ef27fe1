import { CsvError, parse } from 'csv-parse/sync';
import { badLine, type TextFile } from '../read-file.ts';

/** One row of the file that is not blank. */
export type Line = { line: number; cells: string[] };

export const filled = ({ cells }: Line): string[] => cells.filter(Boolean);

/** At most `most` rows. While `guessing` at the delimiter, a quote that does not fit it only ends the reading. */
export function readLines(file: TextFile, delimiter: string, most: number, guessing = false): Line[] {
  const lines: Line[] = [];
  try {
    parse(file.text, {
      delimiter,
      record_delimiter: '\n',
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      to: most,
      on_record: (cells: string[], { lines: lastLine }) => {
        lines.push({ line: lastLine - (cells.join('').split('\n').length - 1), cells });
        return cells;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (guessing) return lines;
    const isOpen = error.code === 'CSV_QUOTE_NOT_CLOSED';
    const line = isOpen ? (lines.at(-1)?.line ?? 0) + 1 : Number(error.lines);
    const problem = isOpen ? 'a quote that opens here or below is never closed' : 'text follows a closing quote';
    throw badLine(file.name, line, problem, 'Put the whole value in quotes, and write a quote within it twice.');
  }
  return lines;
}
