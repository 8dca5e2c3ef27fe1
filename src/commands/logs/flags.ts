import type { LogSelection } from '../../logs/selection.ts';
import { parseDuration } from '../../support/duration.ts';
import { UserError } from '../../support/errors.ts';
import { CLAIM, namesOf, type FlagTable, type FlagValues } from '../../support/flags.ts';
import {
  AWAIT_FLAGS,
  JSON_FLAG,
  LIMIT_FLAGS,
  LOG_FLAGS,
  RECONNECT_FLAG,
  SELECTOR_FLAG,
  checkExclusiveFlags,
  parseInteger,
} from '../common/flags.ts';
import { HELPER_FLAGS } from '../common/helper-flags.ts';

const group = 'Choosing lines';
// prettier-ignore
export const LOGS_FLAGS = {
  follow: { kind: 'switch', short: 'f', group, describe: 'Wait through the queue, pick up new pods, and end when the Job does' },
  container: { kind: 'text', short: 'c', value: 'NAME', group, describe: 'Only this container' },
  index: { kind: 'text', value: 'N', group, describe: 'Only this index of an array, or point of a sweep' },
  pod: { kind: 'text', value: 'NAME', complete: namesOf('pods'), group, describe: 'Only this pod' },
  failed: { kind: 'switch', group, describe: 'Only pods that failed' },
  since: { kind: 'text', value: 'DURATION', group, describe: 'Only lines newer than this' },
  'since-time': { kind: 'text', value: 'TIME', group, describe: 'Only lines since this RFC 3339 time' },
  tail: { kind: 'text', value: 'N', group, describe: 'Only the last N lines of each container' },
  from: { kind: 'text', value: 'pvc/NAME[:DIR]', complete: CLAIM, group, describe: 'Read what run --log-to wrote there, through a helper Job' },
  'all-runs': { kind: 'switch', group, describe: 'With --from, also earlier Jobs that had this name' },
  ...SELECTOR_FLAG,
  ...AWAIT_FLAGS,
  ...LOG_FLAGS,
  ...JSON_FLAG,
  timeout: LIMIT_FLAGS.timeout,
  ...RECONNECT_FLAG,
  ...HELPER_FLAGS,
} as const satisfies FlagTable;

/** `sinceMs` is 0 without `--since`. It becomes a time once the cluster's clock is known. */
export function logOptionsOf(flags: FlagValues<typeof LOGS_FLAGS>): { selection: LogSelection; sinceMs: number } {
  const WHOLE = 'its files hold whole logs';
  checkExclusiveFlags(flags, [
    ['since', 'since-time', 'both say where to begin'],
    ['log-dir', 'since', WHOLE],
    ['log-dir', 'since-time', WHOLE],
    ['log-dir', 'tail', WHOLE],
  ]);
  checkClaimFlags(flags);
  const needsFollow = (['await', 'next', 'timeout'] as const).find(
    (flag) => flags[flag] && !flags.follow && !flags.from,
  );
  if (needsFollow) throw new UserError(`--${needsFollow} works only with --follow`, { nextStep: 'Add -f.' });
  const sinceMs = parseDuration(flags.since ?? '0', 'since');
  const sinceTime = flags['since-time'];
  if (
    sinceTime !== undefined &&
    !(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(sinceTime) && Date.parse(sinceTime) >= 0)
  ) {
    throw new UserError(`--since-time "${sinceTime}" is not an RFC 3339 time`, {
      nextStep: 'Write it like 2026-01-31T09:00:00Z.',
    });
  }
  const tail = flags.tail === undefined ? -1 : parseInteger(flags.tail, 'tail', -1);
  const selection = {
    follow: flags.follow,
    container: flags.container,
    pod: flags.pod?.replace(/^pods?\//, ''),
    index: flags.index === undefined ? undefined : parseInteger(flags.index, 'index', 0),
    failedOnly: flags.failed,
    sinceTime,
    tailLines: tail < 0 ? undefined : tail,
    logDir: flags['log-dir'],
  };
  return { selection, sinceMs };
}

function checkClaimFlags(flags: FlagValues<typeof LOGS_FLAGS>): void {
  const conflicts = (others: string[], why: string): [string, string, string][] =>
    others.map((other) => ['from', other, why]);
  checkExclusiveFlags(flags, [
    ...conflicts(['follow', 'await', 'next'], 'it prints what the claim has now'),
    ...conflicts(['since', 'since-time', 'timestamps'], 'the files have no timestamps'),
    ...conflicts(['selector'], 'the files have no labels'),
    ...conflicts(['log-dir'], 'kubectl kjob cp fetches the files'),
  ]);
  const needsFrom = (['all-runs', ...Object.keys(HELPER_FLAGS)] as (keyof typeof flags)[]).find((flag) => flags[flag]);
  if (needsFrom && flags.from === undefined) {
    throw new UserError(`--${needsFrom} works only with --from`, {
      nextStep: 'Leave it out, or add --from pvc/NAME[:DIR].',
    });
  }
}
