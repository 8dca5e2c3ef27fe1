import { explain } from '../support/errors.ts';
import { FlagConflict, type FlagTable, type GivenFlags } from '../support/flags.ts';
import { locatedAt, type Layer, type Setting } from './layer.ts';
import { toGivenFlags } from './merge.ts';

export type FlagChecker = {
  table: FlagTable;
  /** Throws for flags that the command would refuse. */
  check(given: GivenFlags): void;
  /** The fewest flags that pass `check`. */
  minimal: GivenFlags;
};

/**
 * Leaves out each default that conflicts with a later layer, or that needs a flag which is absent. A default that is
 * wrong in itself is an error with its line. Errors of the command line are left for the command to raise.
 */
export function withoutConflicts(layers: readonly Layer[], checker: FlagChecker): { layers: Layer[]; notes: string[] } {
  const settings = layers.flatMap((layer) => layer.settings);
  const error = errorOf(toGivenFlags(settings, checker.table), checker);
  if (error === undefined) return { layers: [...layers], notes: [] };
  if (!(error instanceof FlagConflict)) {
    const cause = settings.find((setting) => setting.location && failsAlone(setting, error, checker));
    if (cause) throw locatedAt(cause, error);
    return { layers: [...layers], notes: [] };
  }

  const rankOf = (name: string): number =>
    layers.findLastIndex((layer) => layer.settings.some(({ flag }) => flag === name));
  const [loser = '', winner] = error.flags.toSorted((a, b) => rankOf(a) - rankOf(b));
  const lost = settings.findLast(({ flag }) => flag === loser);
  if (!lost?.location) return { layers: [...layers], notes: [] };
  if (winner !== undefined && rankOf(winner) === rankOf(loser)) throw locatedAt(lost, error);

  const remaining = layers.map(({ name, settings: own }) => ({
    name,
    settings: own.filter(({ flag }) => flag !== loser),
  }));
  const rest = withoutConflicts(remaining, checker);
  const note =
    winner === undefined ? `${loser} does not apply to this run` : `${loser} is left out because of --${winner}`;
  return { layers: rest.layers, notes: [note, ...rest.notes] };
}

function failsAlone(setting: Setting, error: unknown, checker: FlagChecker): boolean {
  const alone = errorOf({ ...checker.minimal, ...toGivenFlags([setting], checker.table) }, checker);
  return alone !== undefined && explain(alone) === explain(error);
}

function errorOf(given: GivenFlags, checker: FlagChecker): unknown {
  try {
    checker.check(given);
    return undefined;
  } catch (error) {
    return error;
  }
}
