import type { FlagTable, FlagValues } from '../../support/flags.ts';
import { CONTAINER_FLAGS } from '../common/container-flags.ts';
import { LIMIT_FLAGS } from '../common/flags.ts';
import { HELPER_FLAGS } from '../common/helper-flags.ts';

export const CP_FLAGS = {
  mkpath: { kind: 'switch', group: 'Copying', describe: 'Create the folders that lead to the destination' },
  ...CONTAINER_FLAGS,
  ...HELPER_FLAGS,
  ...LIMIT_FLAGS,
  timeout: { ...LIMIT_FLAGS.timeout, describe: 'Give up after waiting this long for a running pod' },
} as const satisfies FlagTable;

export type CpFlags = FlagValues<typeof CP_FLAGS>;
