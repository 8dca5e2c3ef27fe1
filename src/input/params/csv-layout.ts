import { isVariableName } from '../../manifest/settings/variables.ts';
import { badLine } from '../text-file.ts';
import { filled, readLines, type CsvFile, type CsvLine } from './csv-lines.ts';

/** How far down the header is looked for. */
export const HEAD_ROWS = 20;

export type Layout = { delimiter: string; header: CsvLine };

export const holdsNames = (line: CsvLine): boolean => filled(line).every(isVariableName);

/** The header is the first row of several names; narrower rows above it are a title. Undefined for an empty file. */
export function findLayout(file: CsvFile, delimiters: string[]): Layout | undefined {
  const heads = delimiters.map((delimiter) => ({
    delimiter,
    lines: readLines(file, delimiter, HEAD_ROWS, true).filter((line) => !isComment(line)),
  }));
  const tables = heads.flatMap(({ delimiter, lines }) => {
    const names = lines.find((line) => filled(line).length > 1 && holdsNames(line));
    // A row above that is as wide is the true header, with a mistake in it; taking the later one would lose a point.
    const header = names && lines.find((line) => filled(line).length >= filled(names).length);
    return header ? [{ delimiter, header }] : [];
  });
  const table = tables.toSorted((a, b) => a.header.line - b.header.line)[0];
  if (table) return table;

  // One column, or a header with a mistake in it.
  const width = ({ lines }: { lines: CsvLine[] }): number => Math.max(0, ...lines.map(({ cells }) => cells.length));
  const { delimiter = ',' } = heads.toSorted((a, b) => width(b) - width(a))[0] ?? {};
  const lines = readLines(file, delimiter, HEAD_ROWS).filter((line) => !isComment(line));
  const header = loneHeader(lines, file.name);
  return header && { delimiter, header };
}

/** With one column a title is as wide as the header, so only a blank row or the values below can tell them apart. */
function loneHeader([first, second, third]: CsvLine[], file: string): CsvLine | undefined {
  if (!first || !second || !third) return first;
  const isSetOff = second.line > first.line + 1 && third.line === second.line + 1;
  if (holdsNames(first)) {
    if (!isSetOff || !holdsNames(second)) return first;
    throw badLine(
      file,
      first.line,
      `this line or line ${second.line} could be the header`,
      'Remove the title or the blank row.',
    );
  }
  const isWider = filled(second).length > filled(first).length;
  return isWider || (holdsNames(second) && (isSetOff || !holdsNames(third))) ? second : first;
}

/** `#ff0000` is a value. */
const isComment = (line: CsvLine): boolean => /^#(?!\w)/.test(filled(line)[0] ?? '');
