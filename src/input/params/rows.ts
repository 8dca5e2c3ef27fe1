import { MAX_JOBS } from '../../manifest/plan.ts';
import type { Params } from '../../manifest/settings/matrix.ts';
import { isVariableName, VARIABLE_NAME_RULE } from '../../manifest/settings/variables.ts';
import { UserError } from '../../support/errors.ts';
import { formatCount } from '../../support/text.ts';
import { badLine } from '../text-file.ts';

const MAX_QUOTED_LENGTH = 80;

/** Twice the size limit of a point, to allow for quotes and spaces. */
export const MAX_ROW_LENGTH = 256 * 1024;

export const MAX_CELLS = 1_000_000;

export type ParamRow = { line: number; params: Params };

export function checkNames(names: string[], file: string, line: number): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (!isVariableName(name)) {
      throw badLine(
        file,
        line,
        `"${name.slice(0, MAX_QUOTED_LENGTH)}" cannot be the name of a parameter`,
        VARIABLE_NAME_RULE,
      );
    }
    if (seen.has(name)) throw badLine(file, line, `the parameter "${name}" appears twice`, 'Rename or remove one.');
    seen.add(name);
  }
}

export function rowTooLong(file: string, line: number): UserError {
  return badLine(
    file,
    line,
    'this row is longer than the 128 KiB that a point can have',
    'Send large values with --upload.',
  );
}

export function tooManyRows(file: string): UserError {
  return new UserError(`${file} has more than ${MAX_JOBS} points, and one run can submit ${MAX_JOBS} Jobs`, {
    nextStep: 'Split it into several sweeps.',
  });
}

export function tooManyCells(file: string): UserError {
  return new UserError(`${file} has more than ${formatCount(MAX_CELLS)} values`, {
    nextStep: 'Remove the columns that the Job does not use, or split it into several sweeps.',
  });
}
