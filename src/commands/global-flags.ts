import { CONNECTION_FLAGS } from '../connection/flags.ts';
import type { FlagTable, FlagValues } from '../support/flags.ts';

const group = 'Global';

// prettier-ignore
export const GLOBAL_FLAGS = {
  quiet: { kind: 'switch', short: 'q', group, describe: 'Print no progress messages, only errors' },
  color: { kind: 'text', value: 'WHEN', choices: ['auto', 'always', 'never'], default: 'auto', bare: 'always', group, describe: 'When to use colour' },
  verbose: { kind: 'switch', short: 'v', acceptsLevel: true, group, describe: 'Log requests, without credentials or bodies, and ignored errors' },
  help: { kind: 'switch', short: 'h', group, describe: 'Show help' },
  ...CONNECTION_FLAGS,
} as const satisfies FlagTable;

export type GlobalFlags = FlagValues<typeof GLOBAL_FLAGS>;
