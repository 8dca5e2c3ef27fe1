import { CONNECTION_FLAGS } from '../connection/flags.ts';
import type { FlagTable, FlagValues } from '../support/flags.ts';
import type { App } from './app.ts';

const group = 'Global';

export const GLOBAL_FLAGS = {
  quiet: { kind: 'switch', short: 'q', group, describe: 'Narrate nothing but errors' },
  color: {
    kind: 'text',
    value: 'WHEN',
    choices: ['auto', 'always', 'never'],
    default: 'auto',
    bare: 'always',
    group,
    describe: 'When to use colour',
  },
  verbose: { kind: 'switch', short: 'v', group, describe: 'Trace requests, without credentials or bodies' },
  help: { kind: 'switch', short: 'h', group, describe: 'Show help' },
  ...CONNECTION_FLAGS,
} as const satisfies FlagTable;

export type GlobalFlags = FlagValues<typeof GLOBAL_FLAGS>;

export type Invocation<Table extends FlagTable> = {
  flags: FlagValues<Table> & GlobalFlags;
  /** The words that are no flags. */
  names: string[];
  /** The words after `--`. */
  command: string[];
};

export type Command<Table extends FlagTable = FlagTable> = {
  /** Paragraphs, of which the first is one line that also stands in the list of commands. */
  about: readonly [summary: string, ...more: string[]];
  usage: readonly string[];
  examples: readonly (readonly [comment: string, line: string])[];
  flags: Table;
  /** How many names it takes. */
  names: readonly [least: number, most: number];
  takesCommand?: true;
  /** Resolves to the exit code, where that is not 0. */
  run(invocation: Invocation<Table>, app: App): Promise<number | void>;
};

export const defineCommand = <const Table extends FlagTable>(command: Command<Table>): Command<Table> => command;
