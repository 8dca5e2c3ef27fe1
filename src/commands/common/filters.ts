import { whoAmI } from '../../cluster/identity.ts';
import { STATES, type JobReport } from '../../state/report.ts';
import { UserError } from '../../support/errors.ts';
import { namesOf, type FlagTable, type FlagValues } from '../../support/flags.ts';
import type { Connected } from '../app.ts';

const group = 'Choosing Jobs';

export const FILTER_FLAGS = {
  state: {
    kind: 'list',
    value: 'STATE,...',
    complete: { kind: 'commaSeparated', values: STATES },
    group,
    describe: `Jobs that are ${STATES.slice(0, -2).join(', ')} or failed`,
  },
  queue: { kind: 'text', value: 'NAME', complete: namesOf('localqueues'), group, describe: 'Jobs of this LocalQueue' },
  mine: { kind: 'switch', group, describe: 'Jobs that you submitted with kjob' },
} as const satisfies FlagTable;

export async function filterOf(
  flags: FlagValues<typeof FILTER_FLAGS>,
  connected: Connected,
  signal: AbortSignal,
): Promise<(report: JobReport) => boolean> {
  const states = flags.state.flatMap((text) => text.split(',')).map((state) => state.trim().toLowerCase());
  const unknown = states.find((state) => !(STATES as readonly string[]).includes(state));
  if (unknown !== undefined)
    throw new UserError(`--state cannot be "${unknown}"`, { nextStep: `Use one of: ${STATES.join(', ')}.` });
  const me = flags.mine ? await currentUser(connected, signal) : undefined;
  return ({ state, queue, submittedBy }) =>
    (states.length === 0 || states.includes(state)) &&
    (flags.queue === undefined || flags.queue === queue?.name) &&
    (!flags.mine || submittedBy === me);
}

/** Servers before 1.28 do not say who the user is, so there it is the kubeconfig's name for the user. */
export async function currentUser({ cluster, user }: Connected, signal: AbortSignal): Promise<string | undefined> {
  return (await whoAmI(cluster, signal)) ?? user;
}
