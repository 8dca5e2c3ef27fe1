import type { FlagTable } from '../support/flags.ts';
import { GLOBAL_FLAGS } from '../commands/command.ts';

/** Takes the command's name out of the words. Global flags may stand before it. */
export function splitCommandName(args: readonly string[]): { name: string | undefined; rest: string[] } {
  for (let place = 0; place < args.length && args[place] !== '--'; place++) {
    const word = args[place] ?? '';
    if (!word.startsWith('-')) return { name: word, rest: args.toSpliced(place, 1) };
    if (flagAwaitingValue(word, GLOBAL_FLAGS)) place++;
  }
  return { name: undefined, rest: [...args] };
}

/** The name of the flag that this word is, where the next word is its value. */
export function flagAwaitingValue(word: string, table: FlagTable): string | undefined {
  return Object.entries(table).find(
    ([name, { kind, short, bare }]) =>
      kind !== 'switch' && bare === undefined && (word === `--${name}` || word === `-${short}`),
  )?.[0];
}
