import { isUtf8 } from 'node:buffer';
import type { ResultItem } from '../state/result.ts';
import { UserError } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import { toJson } from '../support/json.ts';
import { columnsOf } from './columns.ts';
import { cellText, valueOf } from './value.ts';

/** A spreadsheet may skip spaces, invisible characters and quotes first, and some take the full-width signs too. */
const FORMULA = /^([\s\p{C}\p{M}\p{Default_Ignorable_Code_Point}"]*[=+\-@＝＋－＠]|[\t\r])/u;
const SIGNED_NUMBER = /^[+-](\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export type ResultFormat = 'json' | 'csv' | undefined;

/** What `result` prints: the raw bytes for a Job with one completion, otherwise one entry for each index or point. */
export function resultsText(items: readonly ResultItem[], format: ResultFormat): Buffer | string {
  const [first] = items;
  if (format === 'csv') return toCsv(items);
  if (format === undefined && first?.alone) return first.result.kind === 'whole' ? first.result.bytes : '';
  return toJson({ items: items.map(entryOf) }, 2);
}

/** An error that says which results are missing or incomplete, and why. Undefined if none is. */
export function resultsProblem(items: readonly ResultItem[], namespace?: string): UserError | undefined {
  const unavailable = items.flatMap(({ result, ...item }) => (result.kind === 'whole' ? [] : [{ ...item, ...result }]));
  const [first] = unavailable;
  if (!first) return undefined;
  const label = `job/${first.job}${first.index === null || first.params || first.state === null ? '' : `, index ${first.index},`}`;
  const problem = `the result of ${label} is ${first.kind}: ${first.problem}`;
  if (first.alone)
    return new UserError(problem, {
      nextStep:
        first.state === 'succeeded'
          ? undefined
          : `See: kubectl kjob status ${first.job}${namespace ? ` -n ${namespace}` : ''}`,
    });
  return new UserError(`${unavailable.length} of ${counted(items.length, 'result')} cannot be read; ${problem}`, {
    nextStep: 'To get the others, use kubectl kjob result with --partial.',
  });
}

/** The `result` of an `end` event: one value, or for an array a list in the order of its indexes. */
export function resultField(items: readonly ResultItem[] = []): unknown {
  const [first, second] = items;
  const isOne = first && !second && (first.alone || first.params !== null);
  return first ? (isOne ? valueOf(first.result) : items.map(({ result }) => valueOf(result))) : null;
}

function entryOf({ job, index, params, state, exitCode, result }: ResultItem): object {
  const binary =
    result.kind === 'whole' && !isUtf8(result.bytes) ? { resultBase64: result.bytes.toString('base64') } : {};
  const problem = result.kind === 'whole' ? null : `${result.kind}: ${result.problem}`;
  return { job, index, params: params ?? {}, state, exitCode, result: valueOf(result), ...binary, problem };
}

function toCsv(items: readonly ResultItem[]): string {
  const columns = columnsOf(items);
  const rows = items.map((_, row) => columns.map(({ cells }) => cells[row]));
  return [columns.map(({ name }) => name), ...rows].map((row) => `${row.map(csvCell).join(',')}\n`).join('');
}

function csvCell(value: unknown): string {
  // eslint-disable-next-line no-control-regex -- an escape in a cell could control a terminal
  const plain = cellText(value).replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g, '');
  const safe = FORMULA.test(plain) && !SIGNED_NUMBER.test(plain) ? `'${plain}` : plain;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
