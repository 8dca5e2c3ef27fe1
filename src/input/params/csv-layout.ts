import { isVariableName } from '../../manifest/settings/variables.ts';
import { badLine } from '../text-file.ts';
import { filledCells, readLines, type CsvFile, type CsvLine } from './csv-lines.ts';

/** The header must be within this many rows from the top. */
export const MAX_HEADER_ROW = 20;

export type CsvLayout = { delimiter: string; header: CsvLine };

export const hasOnlyNames = (line: CsvLine): boolean => filledCells(line).every(isVariableName);

/**
 * The header is the first row of two or more valid names; narrower rows above it are a title. Undefined for an empty
 * file.
 */
export function findLayout(file: CsvFile, delimiters: string[]): CsvLayout | undefined {
  const heads = delimiters.map((delimiter) => ({
    delimiter,
    lines: readLines(file, delimiter, MAX_HEADER_ROW, true).filter((line) => !isComment(line)),
  }));
  const tables = heads.flatMap(({ delimiter, lines }) => {
    const names = lines.find((line) => filledCells(line).length > 1 && hasOnlyNames(line));
    // An earlier row of the same width is the real header, with a typo. Skipping it would lose a row of data.
    const header = names && lines.find((line) => filledCells(line).length >= filledCells(names).length);
    return header ? [{ delimiter, header }] : [];
  });
  const table = tables.toSorted((a, b) => a.header.line - b.header.line)[0];
  if (table) {
    checkNotOneColumn(heads.find(({ delimiter }) => delimiter === table.delimiter)?.lines ?? [], table, file.name);
    return table;
  }

  // One column, or a header with a mistake in it.
  const width = ({ lines }: { lines: CsvLine[] }): number => Math.max(0, ...lines.map(({ cells }) => cells.length));
  const { delimiter = ',' } = heads.toSorted((a, b) => width(b) - width(a))[0] ?? {};
  const lines = readLines(file, delimiter, MAX_HEADER_ROW).filter((line) => !isComment(line));
  const header = singleColumnHeader(lines, file.name);
  if (header) checkNotOneColumn(lines, { delimiter, header }, file.name);
  return header && { delimiter, header };
}

/**
 * A lone name above the first wide row may be a title. It may also be the header of one column, whose values hold the
 * separator. A spreadsheet pads a title to the table's width, and a person leaves a blank row below it.
 */
function checkNotOneColumn(lines: CsvLine[], { delimiter, header }: CsvLayout, file: string): void {
  const above = lines.filter(({ line }) => line < header.line);
  const isSetApart = (above.at(-1)?.line ?? 0) < header.line - 1;
  const name = above.find((line) => line.cells.length === 1 && hasOnlyNames(line));
  const isTitle = isSetApart && !above.some((line) => name && line.line === name.line + 1 && hasOnlyNames(line));
  if (!name || header.cells.length === 1 || isTitle) return;
  throw badLine(
    file,
    header.line,
    `this row has ${header.cells.length} cells, and line ${name.line} names one column`,
    `Put a value that holds ${JSON.stringify(delimiter)} in double quotes. If line ${name.line} is a title, remove it.`,
  );
}

/** With one column, a title is as wide as the header. Only a blank row or the values below distinguish them. */
function singleColumnHeader([first, second, third]: CsvLine[], file: string): CsvLine | undefined {
  if (!first || !second || !third) return first;
  const isAfterBlankRow = second.line > first.line + 1 && third.line === second.line + 1;
  if (hasOnlyNames(first)) {
    if (!isAfterBlankRow || !hasOnlyNames(second)) return first;
    throw badLine(
      file,
      first.line,
      `this line or line ${second.line} could be the header`,
      'Remove the title or the blank row.',
    );
  }
  const isWider = filledCells(second).length > filledCells(first).length;
  return isWider || (hasOnlyNames(second) && (isAfterBlankRow || !hasOnlyNames(third))) ? second : first;
}

/** `#ff0000` is a value, not a comment. */
const isComment = (line: CsvLine): boolean => /^#(?!\w)/.test(filledCells(line)[0] ?? '');
