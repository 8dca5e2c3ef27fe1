import { MAX_JOBS } from '../../manifest/plan.ts';
import { isVariableName } from '../../manifest/settings/variables.ts';
import { counted } from '../../support/text.ts';
import { badLine, type TextFile } from '../text-file.ts';
import { findLayout, MAX_HEADER_ROW, hasOnlyNames } from './csv-layout.ts';
import { filledCells, readLines, toCsvFile, type CsvLine } from './csv-lines.ts';
import { checkSummaryRows } from './csv-summary-rows.ts';
import { checkNames, tooManyRows, type ParamRow } from './rows.ts';

const DELIMITERS = [',', ';', '\t'];
const QUOTE_IT = 'Put a value that holds the separator in double quotes, and leave no cell out.';

export function csvRows(original: TextFile): { rows: ParamRow[]; notices: string[] } {
  // Excel's `sep=` line. Its newline stays, so that line numbers do not shift.
  const hint = /^"?sep=([,;|\t])"?(?=\n)/i.exec(original.text);
  const file = toCsvFile({ ...original, text: original.text.slice(hint?.[0].length ?? 0) });
  const layout = findLayout(file, hint?.[1] ? [hint[1]] : DELIMITERS);
  if (!layout) return { rows: [], notices: [] };

  const { header, delimiter } = layout;
  checkNames(filledCells(header), file.name, header.line);
  const lines = readLines(file, delimiter, MAX_HEADER_ROW + MAX_JOBS + 1);
  const body = lines.filter(({ line }) => line > header.line);
  if (body.length > MAX_JOBS) throw tooManyRows(file.name);
  const notices: string[] = [];
  const took = `${file.name}: took line ${header.line} as the header`;
  if (body.length + 1 < lines.length) notices.push(`${took}, and what is above it as a title`);
  const rows = body.map((line) => toRow(line, header, file.name));
  const oddRows = checkSummaryRows(body, file.name);
  if (startsLikeAHeader(body))
    notices.push(`${took} and the next as a point; if it is a title, remove it; if the next holds units, remove that`);
  else notices.push(...oddRows);
  return { rows, notices };
}

function startsLikeAHeader([first, ...rest]: CsvLine[]): boolean {
  return (
    first !== undefined &&
    hasOnlyNames(first) &&
    rest.length > 0 &&
    !rest.some(({ cells }) => cells.some(isVariableName))
  );
}

function toRow({ line, cells }: CsvLine, header: CsvLine, file: string): ParamRow {
  const width = header.cells.findLastIndex(Boolean) + 1;
  const stray = cells.findIndex((cell, column) => cell !== '' && !header.cells[column]);
  if (cells.length < width || stray >= width) {
    const found = counted(cells.length < width ? cells.length : cells.findLastIndex(Boolean) + 1, 'cell');
    throw badLine(file, line, `this row has ${found}, and the header on line ${header.line} has ${width}`, QUOTE_IT);
  }
  if (stray >= 0) {
    throw badLine(file, line, `column ${stray + 1} has a value and no name`, 'Name it in the header, or remove it.');
  }
  if (header.cells.every((name, column) => name === (cells[column] ?? ''))) {
    throw badLine(file, line, 'this row repeats the header', 'Remove it.');
  }
  const pairs = header.cells.map((name, column) => [name, cells[column] ?? ''] as const);
  return { line, params: Object.fromEntries(pairs.filter(([name]) => name !== '')) };
}
