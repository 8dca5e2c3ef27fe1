import type { ResultItem } from '../state/result.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import { columnsOf } from './columns.ts';
import { cellText } from './value.ts';

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const INFINITY = /^[+-]?inf(inity)?$/i;
const MAX_COLUMNS_NAMED = 20;

export type ResultOrder = { column: string; isDescending: boolean };

let collator: Intl.Collator | undefined;

export function parseResultOrder(text: string): ResultOrder {
  const column = text.replace(/^-/, '');
  if (column) return { column, isDescending: column !== text };
  throw new UserError('--sort needs a column', {
    nextStep: 'Write it like --sort=result.loss, or --sort=-result.accuracy.',
  });
}

/** Equal rows keep their order. */
export function sortResults(items: readonly ResultItem[], { column, isDescending }: ResultOrder): ResultItem[] {
  const columns = columnsOf(items);
  const cells = columns.find(({ name }) => name === column)?.cells;
  // Until a result has come, its fields are unknown.
  if (!cells && column.startsWith('result.') && items.every(({ result }) => result.kind !== 'whole')) return [...items];
  if (!cells)
    throw unknownColumn(
      column,
      columns.map(({ name }) => name),
    );
  return items
    .map((item, row) => ({ item, cell: cells[row] }))
    .sort((a, b) => compareCells(a.cell, b.cell, isDescending))
    .map(({ item }) => item);
}

/** In either direction numbers come first, then text, then what is missing. So a loss of `nan` is never the best. */
export function compareCells(a: unknown, b: unknown, isDescending = false): number {
  const [x, y] = [sortKeyOf(a), sortKeyOf(b)];
  const direction = isDescending ? -1 : 1;
  if (typeof x === 'number' && typeof y === 'number') return direction * (Number(x > y) - Number(x < y));
  if (typeof x === 'string' && typeof y === 'string') {
    return direction * (collator ??= new Intl.Collator('en', { numeric: true })).compare(x, y);
  }
  const rank = (key: typeof x): number => ['number', 'string', 'undefined'].indexOf(typeof key);
  return rank(x) - rank(y);
}

/** Parameters are always text, so text that spells a number counts as one. */
function sortKeyOf(cell: unknown): number | string | undefined {
  const text = cellText(cell).trim();
  if (NUMBER.test(text)) return Number(text);
  if (INFINITY.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return text || undefined;
}

function unknownColumn(column: string, names: string[]): UserError {
  const bare = (name: string): string => name.replace(/^(result|params)\./, '').toLowerCase();
  const meant = names.find((name) => bare(name) === bare(column));
  return new UserError(`the results have no column "${column}"`, {
    nextStep: meant ? `Did you mean ${meant}?` : `Their columns are ${listed(names, MAX_COLUMNS_NAMED)}.`,
  });
}
