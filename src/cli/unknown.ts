import { UserError } from '../support/errors.ts';
import type { FlagHint, FlagTable } from '../support/flags.ts';
import { closest } from './closest.ts';
import type { Program } from './program.ts';

/** `option` is the flag as it was typed, without its value, which may be a secret. */
export class UnknownFlag extends UserError {
  readonly option: string;

  constructor(option: string, nextStep: string) {
    super(`unknown flag ${option}`, { nextStep });
    this.option = option;
  }
}

/** The flag that `name` is probably a typing error for. Never a dangerous one, since people accept a suggestion. */
export function closestFlag(name: string, table: FlagTable): string | undefined {
  const harmless = Object.keys(table).filter((flag) => !table[flag]?.dangerous);
  return closest(name, harmless);
}

/** What to write instead of another tool's flag. */
export function adviceFor(option: string, hints: readonly FlagHint[], table: FlagTable): string | undefined {
  const applies = ({ typed, use }: FlagHint): boolean =>
    typed.includes(option) && (use === undefined || Object.hasOwn(table, use));
  return hints.find(applies)?.advice;
}

export function unknownCommand({ name: programName, catalog }: Program, typed: string): UserError {
  const names = Object.keys(catalog);
  const equal = names.find((name) => catalog[name]?.suggestFor?.includes(typed));
  const similar = closest(typed, names);
  const fallback = similar ? `Did you mean ${similar}?` : `See ${programName} --help`;
  // What follows = may be a secret.
  return new UserError(`unknown command "${typed.replace(/=.*/s, '')}"`, {
    nextStep: equal ? `Use ${programName} ${equal}.` : fallback,
  });
}
