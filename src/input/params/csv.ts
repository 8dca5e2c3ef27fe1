import { CsvError, parse } from 'csv-parse/sync';
import { MAX_JOBS } from '../../manifest/plan.ts';
import { isVariableName } from '../../manifest/settings/variables.ts';
import { counted } from '../../support/text.ts';
import { badLine, type TextFile } from '../read-file.ts';
import { checkNames, tooManyRows, type Row } from './rows.ts';

const DELIMITERS = [',', ';', '\t'];
/** How far down the header is looked for. */
const HEAD_ROWS = 20;
const QUOTE_IT = 'Put a value that holds the separator in double quotes, and leave no cell out.';

/** One row of the file that is not blank. */
type Line = { line: number; cells: string[] };
type Layout = { delimiter: string; header: Line };

export function csvRows(original: TextFile, notices: string[]): Row[] {
  // Excel's hint at the separator. The line stays, so that the others keep their numbers.
  const hint = /^"?sep=(.)"?(?=\n)/i.exec(original.text);
  const file = { ...original, text: original.text.slice(hint?.[0].length ?? 0) };
  const layout = findLayout(file, hint?.[1] ? [hint[1]] : DELIMITERS);
  if (!layout) return [];

  const { header, delimiter } = layout;
  checkNames(filled(header), file.name, header.line);
  const lines = readLines(file, delimiter, HEAD_ROWS + MAX_JOBS + 1);
  const body = lines.filter(({ line }) => line > header.line);
  if (body.length > MAX_JOBS) throw tooManyRows(file.name);
  if (body.length + 1 < lines.length)
    notices.push(`${file.name}: took line ${header.line} as the header, and what is above it as a title`);
  return body.map((line) => toRow(line, header, file.name));
}

/** The header is the first of the widest rows at the top; narrower ones above it are a title. */
function findLayout(file: TextFile, delimiters: string[]): Layout | undefined {
  const heads = delimiters.map((delimiter) => ({ delimiter, lines: readLines(file, delimiter, HEAD_ROWS, true) }));
  const tables = heads.flatMap(({ delimiter, lines }) => {
    const names = lines.find((line) => filled(line).length > 1 && filled(line).every(isVariableName));
    // A row above that is as wide is the true header, with a mistake in it; taking the later one would lose a point.
    const header = names && lines.find((line) => isAsWide(line, names) && !isComment(line));
    return header ? [{ delimiter, header }] : [];
  });
  const table = tables.toSorted((a, b) => a.header.line - b.header.line)[0];
  if (table) return table;

  // One column, or a header with a mistake in it.
  const width = ({ lines }: { lines: Line[] }): number => Math.max(0, ...lines.map(({ cells }) => cells.length));
  const { delimiter = ',', lines = [] } = heads.toSorted((a, b) => width(b) - width(a))[0] ?? {};
  const header = loneHeader(lines.length > 0 ? lines : readLines(file, delimiter, HEAD_ROWS), file.name);
  return header && { delimiter, header };
}

/** With one column, only a blank row sets a title off from the header. */
function loneHeader(lines: Line[], file: string): Line | undefined {
  const [first, second, third] = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => !isComment(line)),
    ),
  );
  if (!first || !second) return first;
  if (filled(first).length === 1 && filled(second).length > 1 && !filled(first).every(isVariableName)) return second;
  const isSetOff = second.line > first.line + 1 && third?.line === second.line + 1;
  if (!isSetOff || !filled(second).every(isVariableName)) return first;
  if (!filled(first).every(isVariableName)) return second;
  throw badLine(
    file,
    first.line,
    `this line or line ${second.line} could be the header`,
    'Remove the title or the blank row.',
  );
}

function toRow({ line, cells }: Line, header: Line, file: string): Row {
  const width = header.cells.findLastIndex(Boolean) + 1;
  const stray = cells.findIndex((cell, column) => cell !== '' && !header.cells[column]);
  if (cells.length < width || stray >= width) {
    const found = counted(cells.length < width ? cells.length : cells.findLastIndex(Boolean) + 1, 'cell');
    throw badLine(file, line, `this row has ${found}, and the header on line ${header.line} has ${width}`, QUOTE_IT);
  }
  if (stray >= 0)
    throw badLine(file, line, `column ${stray + 1} has a value and no name`, 'Name it in the header, or remove it.');
  if (header.cells.every((name, column) => name === (cells[column] ?? ''))) {
    throw badLine(file, line, 'this row repeats the header', 'Remove it.');
  }
  const pairs = header.cells.map((name, column) => [name, cells[column] ?? ''] as const);
  return { line, params: Object.fromEntries(pairs.filter(([name]) => name !== '')) };
}

/** While `guessing` at the delimiter, a quote that does not fit it only ends the reading. */
function readLines(file: TextFile, delimiter: string, most: number, guessing = false): Line[] {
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
    const problem = isOpen ? 'a quote on this line or the next is never closed' : 'text follows a closing quote';
    throw badLine(file.name, line, problem, 'Put the whole value in quotes, and write a quote within it twice.');
  }
  return lines;
}

const filled = ({ cells }: Line): string[] => cells.filter(Boolean);
const isAsWide = (line: Line, other: Line): boolean => filled(line).length >= filled(other).length;
const isComment = (line: Line): boolean => /^#(?!\w)/.test(filled(line)[0] ?? '');
