import type { ResultItem } from '../state/result.ts';
import { fieldsOf, valueOf } from './value.ts';

const FIXED_COLUMNS = ['job', 'index', 'state', 'exitCode', 'result'];

/** It has a cell for each item. */
export type ResultColumn = { name: string; cells: unknown[] };

/** A result that is a JSON object also gets a column for each field, so that rows can be sorted by a metric. */
export function columnsOf(items: readonly ResultItem[]): ResultColumn[] {
  const values = items.map(({ result }) => valueOf(result));
  const field = (name: 'job' | 'index' | 'state' | 'exitCode'): ResultColumn => ({
    name,
    cells: items.map((item) => item[name]),
  });
  return [
    field('job'),
    field('index'),
    ...columnForEachKey(
      items.map(({ params }) => Object.entries(params ?? {})),
      (key) => (FIXED_COLUMNS.includes(key) ? `params.${key}` : key),
    ),
    field('state'),
    field('exitCode'),
    { name: 'result', cells: values.map((value) => (typeof value === 'string' ? value.replace(/\r?\n$/, '') : value)) },
    ...columnForEachKey(values.map(fieldsOf), (key) => `result.${key}`),
  ];
}

function columnForEachKey(rows: [string, unknown][][], nameOf: (key: string) => string): ResultColumn[] {
  const maps = rows.map((entries) => new Map(entries));
  const keys = new Set(rows.flatMap((entries) => entries.map(([key]) => key)));
  return [...keys].map((key) => ({ name: nameOf(key), cells: maps.map((map) => map.get(key)) }));
}
