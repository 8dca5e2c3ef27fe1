import { Parser } from 'yargs/helpers';
import { UserError } from '../support/errors.ts';
import type { Flag, FlagTable, GivenFlags } from '../support/flags.ts';
import { toYargsSpelling } from './spellings.ts';
import { closestFlag, UnknownFlag } from './unknown.ts';

export type ParsedArgs = {
  given: GivenFlags;
  positionals: string[];
  /** The arguments after `--`. */
  trailing: string[];
};

const CONFIGURATION = {
  // Names and values stay as typed: `--no-x` is a flag of its own, and `007` is not a number.
  'boolean-negation': false,
  'camel-case-expansion': false,
  'dot-notation': false,
  'parse-numbers': false,
  'parse-positional-numbers': false,
  // A repeated flag becomes an array. yargs' `array` option is not used, since it strips the quotes from `--flag="a"`.
  'duplicate-arguments-array': true,
  // A value may start with a dash.
  'nargs-eats-options': true,
  'populate--': true,
  'short-option-groups': false,
  'strip-aliased': true,
  'unknown-options-as-args': true,
};

/** `helpHint` is the next step for an unknown flag that resembles no known one. */
export function parseArgs(args: readonly string[], table: FlagTable, helpHint: string): ParsedArgs {
  const flags = Object.entries(table);
  const switches = flags.filter(([, { kind }]) => kind === 'switch').map(([name]) => name);
  const valued = flags.filter(([, { kind }]) => kind !== 'switch').map(([name]) => name);
  const argv = Parser(toYargsSpelling(args, table), {
    alias: Object.fromEntries(flags.flatMap(([name, { short }]) => (short ? [[name, short]] : []))),
    boolean: switches,
    string: valued,
    narg: Object.fromEntries(valued.map((name) => [name, 1])),
    configuration: CONFIGURATION,
  });
  const positionals = argv._.map(String);
  const unknown = positionals.find((arg) => arg.startsWith('-') && arg !== '-');
  if (unknown !== undefined) throw unknownFlag(unknown, table, helpHint);
  const given = flags
    .filter(([name]) => Object.hasOwn(argv, name))
    .map(([name, flag]) => [name, checkedValue(name, flag, argv[name] as GivenFlags[string])] as const);
  return { given: Object.fromEntries(given), positionals, trailing: (argv['--'] ?? []).map(String) };
}

function checkedValue(name: string, { kind, choices, once }: Flag, parsed: GivenFlags[string]): GivenFlags[string] {
  if (typeof parsed === 'boolean') return parsed;
  const values = [parsed].flat();
  const invalid = values.find((value) => choices && !choices.includes(value));
  if (invalid !== undefined)
    throw new UserError(`--${name} cannot be "${invalid}"`, { nextStep: `Use one of: ${choices?.join(', ')}.` });
  if (once && new Set(values).size > 1) throw new UserError(`--${name} is given more than once`, { nextStep: once });
  return kind === 'list' ? values : (values.at(-1) ?? '');
}

function unknownFlag(arg: string, table: FlagTable, helpHint: string): UserError {
  // Only the name is quoted, since the value may be a secret.
  const option = arg.startsWith('--') ? arg.replace(/=.*/s, '') : arg.slice(0, 2);
  const suggestion = closestFlag(option.slice(2), table);
  return new UnknownFlag(option, suggestion ? `Did you mean --${suggestion}?` : helpHint);
}
