import { Parser } from 'yargs/helpers';
import { UserError } from '../support/errors.ts';
import type { Flag, FlagTable } from '../support/flags.ts';
import { longForms } from './long-forms.ts';

export type Parsed = { flags: Record<string, unknown>; names: string[]; command: string[] };

/** Values stay as typed: `007` and `1e3` are no numbers, and `--no-rerun` is a flag of that name. */
const CONFIGURATION = {
  'boolean-negation': false,
  'camel-case-expansion': false,
  'dot-notation': false,
  'nargs-eats-options': true,
  'parse-numbers': false,
  'parse-positional-numbers': false,
};

export function parseFlags(args: readonly string[], table: FlagTable, commandName: string): Parsed {
  const { flags: words, names, command } = longForms(args, table, commandName);
  const all = Object.entries(table);
  const valued = all.filter(([, { kind }]) => kind !== 'switch').map(([name]) => name);
  const parsed = Parser(words, {
    boolean: all.filter(([, { kind }]) => kind === 'switch').map(([name]) => name),
    string: valued,
    narg: Object.fromEntries(valued.map((name) => [name, 1])),
    configuration: CONFIGURATION,
  });
  return {
    flags: Object.fromEntries(all.map(([name, flag]) => [name, valueOf(name, flag, parsed[name])])),
    names,
    command,
  };
}

function valueOf(name: string, flag: Flag, given: unknown): unknown {
  const values = [given ?? []].flat();
  if (flag.kind === 'switch') return values.at(-1) === true;
  const odd = values.find((value) => flag.choices && !flag.choices.includes(value as string)) as string | undefined;
  if (odd !== undefined)
    throw new UserError(`--${name} cannot be "${odd}"`, { nextStep: `Use one of: ${flag.choices?.join(', ')}.` });
  return flag.kind === 'list' ? values : (values.at(-1) ?? flag.default);
}
