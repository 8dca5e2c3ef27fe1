import type { WaitLimits } from '../../wait/limits.ts';
import { parseDuration } from '../../support/duration.ts';
import { UserError } from '../../support/errors.ts';
import { FlagConflict, LOCAL_PATH, type FlagTable, type FlagValues } from '../../support/flags.ts';

export const RECONNECT_FLAG = {
  'reconnect-timeout': {
    kind: 'text',
    value: 'DURATION',
    default: '5m',
    inFiles: 'any',
    group: 'Waiting',
    describe: 'Give up after this long without contact',
  },
} as const satisfies FlagTable;

// prettier-ignore
export const LIMIT_FLAGS = {
  timeout: { kind: 'text', value: 'DURATION', inFiles: 'any', group: 'Waiting', describe: 'Give up after this long in total' },
  'queue-timeout': { kind: 'text', value: 'DURATION', inFiles: 'any', group: 'Waiting', describe: 'Give up after this long without a first admission' },
  'stuck-timeout': { kind: 'text', value: 'DURATION', default: '2m', inFiles: 'any', group: 'Waiting', describe: 'Give up after being stuck this long; 0 for never' },
  ...RECONNECT_FLAG,
} as const satisfies FlagTable;

// prettier-ignore
export const LOG_FLAGS = {
  prefix: { kind: 'text', choices: ['auto', 'always', 'never'], default: 'auto', bare: 'always', inFiles: 'any', group: 'Output', describe: 'Put [POD/CONTAINER] before each line; auto does so if several can print at once' },
  timestamps: { kind: 'switch', inFiles: 'any', group: 'Output', describe: 'Put a timestamp before each line' },
  'log-dir': { kind: 'text', value: 'DIR', complete: LOCAL_PATH, inFiles: 'any', group: 'Output', describe: 'Also keep each log in DIR/JOB/POD/CONTAINER.RESTART.log' },
} as const satisfies FlagTable;

// prettier-ignore
export const CONFIG_FLAGS = {
  profile: { kind: 'text', value: 'NAME', inFiles: 'none', group: 'Defaults', describe: "Also apply this profile of .kjob.yaml or of your own file" },
  'no-config': { kind: 'switch', inFiles: 'none', group: 'Defaults', describe: 'Read neither .kjob.yaml nor your own file' },
} as const satisfies FlagTable;

export const JSON_FLAG = {
  output: { kind: 'text', short: 'o', choices: ['json'], group: 'Output', describe: 'Print JSON' },
} as const satisfies FlagTable;

export const SUMMARY_FLAG = {
  'summary-file': {
    kind: 'text',
    value: 'FILE',
    complete: LOCAL_PATH,
    group: 'Output',
    describe: "Write each Job's end event to FILE, one per line",
  },
} as const satisfies FlagTable;

export const SELECTOR_FLAG = {
  selector: { kind: 'text', short: 'l', value: 'SELECTOR', group: 'Choosing Jobs', describe: 'Jobs with these labels' },
} as const satisfies FlagTable;

// prettier-ignore
export const AWAIT_FLAGS = {
  await: { kind: 'switch', group: 'Choosing Jobs', describe: 'If there is no such Job yet, wait for it to be created' },
  next: { kind: 'switch', group: 'Choosing Jobs', describe: 'Like --await, and ignore Jobs that have already ended' },
} as const satisfies FlagTable;

export const ALL_NAMESPACES_FLAG = {
  'all-namespaces': { kind: 'switch', short: 'A', group: 'Choosing Jobs', describe: 'Jobs of every namespace' },
} as const satisfies FlagTable;

/** Absent and `0` both mean no limit. */
const limitMs = (text: string | undefined, flag: string): number => parseDuration(text ?? '0', flag) || Infinity;

export function waitLimitsOf(flags: Partial<FlagValues<typeof LIMIT_FLAGS>>): WaitLimits {
  return {
    timeoutMs: limitMs(flags.timeout, 'timeout'),
    queueTimeoutMs: limitMs(flags['queue-timeout'], 'queue-timeout'),
    stuckTimeoutMs: limitMs(flags['stuck-timeout'], 'stuck-timeout'),
  };
}

/** The live view waits out any outage, and shows it as a banner. */
export function reconnectTimeoutOf(flags: FlagValues<typeof RECONNECT_FLAG>, inView = false): number {
  const timeoutMs = limitMs(flags['reconnect-timeout'], 'reconnect-timeout');
  return inView ? Infinity : timeoutMs;
}

export function parseInteger(text: string, flag: string, min: number): number {
  if (/^-?\d{1,9}$/.test(text) && Number(text) >= min) return Number(text);
  throw new UserError(`--${flag} "${text}" is not a whole number from ${min} up`, {
    nextStep: `Write it like --${flag}=3.`,
  });
}

/** Refuses the first pair of which both flags were given. */
export function checkExclusiveFlags(
  flags: Record<string, unknown>,
  pairs: readonly (readonly [string, string, why: string])[],
): void {
  const conflict = pairs.find(([one, other]) => flags[one] && flags[other]);
  if (conflict)
    throw new FlagConflict(
      [conflict[0], conflict[1]],
      `--${conflict[0]} cannot go with --${conflict[1]}: ${conflict[2]}`,
      {
        nextStep: 'Leave one of them out.',
      },
    );
}
