import { cellText, fieldsOf, valueOf } from '../../results/value.ts';
import type { JobReport } from '../../state/report.ts';
import { printable } from '../../support/text.ts';
import { textWidth } from '../../support/width.ts';
import { MAX_CELL_LENGTH } from './entry.ts';

type PointField = { value: unknown; text: string; width: number };
export type PointColumn = { name: string; width: number };

/** More would fit no window. */
const MAX_COLUMNS = 24;

const cache = new WeakMap<JobReport, Map<string, PointField>>();

/** A point's parameters as `params.NAME`, and its result as `result` or, for a JSON object, as `result.NAME`. */
export function fieldsOfPoint(report: JobReport): Map<string, PointField> {
  const cached = cache.get(report);
  if (cached) return cached;
  const result = report.result === null ? null : valueOf({ kind: 'whole', bytes: Buffer.from(report.result) });
  const metrics = fieldsOf(result);
  const fields = new Map<string, PointField>();
  const add = (name: string, value: unknown): void => {
    // Cut to a column's width, 1.2345678901e-7 would lose its exponent.
    const shown = typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(5)) : value;
    const text = printable(cellText(shown).slice(0, MAX_CELL_LENGTH)).trim();
    fields.set(name, { value, text, width: textWidth(text) });
  };
  for (const [name, value] of Object.entries(report.params ?? {})) add(`params.${name}`, value);
  for (const [name, value] of metrics) add(`result.${name}`, value);
  if (metrics.length === 0 && result !== null) add('result', result);
  cache.set(report, fields);
  return fields;
}

/** The parameters, and then the results. */
export function pointColumns(reports: readonly JobReport[]): PointColumn[] {
  const widths = new Map<string, number>();
  for (const report of reports) {
    for (const [name, { width }] of fieldsOfPoint(report)) widths.set(name, Math.max(1, width, widths.get(name) ?? 0));
  }
  const columns = Array.from(widths, ([name, width]) => ({ name, width }));
  return columns.sort((a, b) => Number(isResult(a.name)) - Number(isResult(b.name))).slice(0, MAX_COLUMNS);
}

export const isResult = (column: string): boolean => column.startsWith('result');
export const columnLabel = (column: string): string => column.replace(/^(params|result)\./, '');
