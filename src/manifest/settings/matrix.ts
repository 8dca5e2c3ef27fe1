import { UserError } from '../../support/errors.ts';
import { MAX_JOBS } from '../plan.ts';
import { MAX_PLAN_ENTRIES, tooManyEntries } from '../plan-size.ts';
import { badValue, parsePair } from './values.ts';
import { isVariableName, VARIABLE_NAME_RULE } from './variables.ts';

export type Params = Record<string, string>;
export type Matrix = Map<string, string[]>;

/** For all points together. Each Job has its parameters in an annotation. */
const MAX_PARAMS_BYTES = 64 * 2 ** 20;

export function parseMatrix(texts: readonly string[]): Matrix {
  const matrix: Matrix = new Map();
  for (const text of texts) {
    const [name, list] = parsePair(text, 'matrix');
    const values = list.split(/(?<!\\),/).map((value) => value.replaceAll('\\,', ','));
    if (!isVariableName(name)) throw badValue('matrix', name, 'is not the name of a variable', VARIABLE_NAME_RULE);
    if (matrix.has(name)) throw badValue('matrix', name, 'is given twice', `List all its values once: ${name}=A,B.`);
    if (values.includes('')) {
      throw badValue('matrix', text, 'has an empty value', 'Remove it. To pass an empty value, use a --params file.');
    }
    matrix.set(name, values);
  }
  checkSize(matrix, 1);
  return matrix;
}

/** Every row with every combination, the last parameter varying fastest. */
export function combinations(rows: Params[], matrix: Matrix): Params[] {
  checkSize(matrix, rows.length);
  checkTotals(rows, matrix);
  let points = rows;
  for (const [name, values] of matrix) {
    if (Object.hasOwn(rows[0] ?? {}, name)) {
      throw badValue('matrix', name, 'is also a column of --params', 'Give each parameter in one place.');
    }
    points = points.flatMap((point) => values.map((value) => ({ ...point, [name]: value })));
  }
  return points;
}

function checkSize(matrix: Matrix, rows: number): void {
  const size = [...matrix.values()].reduce((product, values) => product * BigInt(values.length), BigInt(rows));
  if (size <= MAX_JOBS) return;
  throw new UserError(`the sweep has ${size} points, and one run can submit ${MAX_JOBS} Jobs`, {
    nextStep: 'Split it into several sweeps, or use --array.',
  });
}

function checkTotals(rows: Params[], matrix: Matrix): void {
  const size = [...matrix.values()].reduce((product, values) => product * values.length, rows.length);
  if (size * (Object.keys(rows[0] ?? {}).length + matrix.size) > MAX_PLAN_ENTRIES) throw tooManyEntries();
  const meanBytes = (list: unknown[]): number => Buffer.byteLength(JSON.stringify(list)) / list.length;
  if (size * [rows, ...matrix.values()].reduce((sum, list) => sum + meanBytes(list), 0) <= MAX_PARAMS_BYTES) return;
  throw new UserError('the parameters of all points take more than 64 MiB', {
    nextStep: 'Send large values as a file, with --upload or --mount.',
  });
}
