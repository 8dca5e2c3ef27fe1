import type { FlagTable } from '../support/flags.ts';
import { findFlag, takesNext } from './spellings.ts';

/** Removes the command's name from the arguments. kubectl passes on the flags between the plugin's name and it. */
export function splitCommandName(
  args: readonly string[],
  globalFlags: FlagTable,
): { name: string | undefined; rest: string[] } {
  for (let index = 0; index < args.length && args[index] !== '--'; index++) {
    const arg = args[index] ?? '';
    if (!arg.startsWith('-')) return { name: arg, rest: args.toSpliced(index, 1) };
    const flag = findFlag(arg, globalFlags);
    if (flag && takesNext(flag, args[index + 1])) index++;
  }
  return { name: undefined, rest: [...args] };
}
