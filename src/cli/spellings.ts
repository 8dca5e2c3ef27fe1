import { UserError } from '../support/errors.ts';
import type { Flag, FlagTable } from '../support/flags.ts';

export type NamedFlag = Flag & { name: string };

/** Rewrites the few spellings that kubectl and yargs read differently. Every other argument is passed on unchanged. */
export function toYargsSpelling(args: readonly string[], table: FlagTable): string[] {
  const result: string[] = [];
  const pending = args.toReversed();
  for (let arg = pending.pop(); arg !== undefined; arg = pending.pop()) {
    if (arg === '--') return [...result, arg, ...pending.reverse()];
    const [option = '', value] = withoutLevel(arg, table).split(/=(.*)/s);
    const flag = findFlag(option, table);
    const next = pending.at(-1);
    if (!flag) {
      checkDashes(option, table);
      const parts = splitShortFlag(arg, table);
      if (parts) pending.push(...parts.reverse());
      else result.push(arg);
    } else if (flag.kind === 'switch') {
      // yargs would read `=1` as false, and take a positional `true` or `false` for the switch's value.
      if (value !== undefined) result.push(`${option}=${parseBoolean(flag, value)}`);
      else result.push(next === 'true' || next === 'false' ? `${option}=true` : option);
    } else if (value !== undefined) {
      result.push(arg);
    } else if (takesNext(flag, next)) {
      result.push(arg, requireValue(flag, pending.pop()));
    } else {
      // yargs has no optional values.
      result.push(`${option}=${flag.bare}`);
    }
  }
  return result;
}

/** The flag that `option` spells exactly, as `--name` or `-n`. */
export function findFlag(option: string, table: FlagTable): NamedFlag | undefined {
  const [name, flag] =
    Object.entries(table).find(([name, { short }]) => option === `--${name}` || (short && option === `-${short}`)) ??
    [];
  return name === undefined ? undefined : flag && { ...flag, name };
}

/** Whether the argument after a flag is its value. An optional value must be one of the flag's choices. */
export function takesNext({ kind, bare, choices = [] }: Flag, next: string | undefined): boolean {
  return kind !== 'switch' && (bare === undefined || choices.includes(next ?? ''));
}

/** `-v=6`, `--v=6` and `-v6` become `-v`. */
function withoutLevel(arg: string, table: FlagTable): string {
  const [, letter] = /^--?([a-z])=?\d+$/.exec(arg) ?? [];
  return letter && findFlag(`-${letter}`, table)?.acceptsLevel ? `-${letter}` : arg;
}

/** `-ojson` becomes `-o=json`, and `-qojson` becomes `-q -ojson`. yargs would read each letter as a switch. */
function splitShortFlag(arg: string, table: FlagTable): string[] | undefined {
  const [option, attached] = [arg.slice(0, 2), arg.slice(2)];
  const flag = findFlag(option, table);
  return flag && (flag.kind === 'switch' ? [option, `-${attached}`] : [`${option}=${attached}`]);
}

/** yargs accepts any number of dashes, and kubectl would read `-server=URL` as `-s` with the value `erver=URL`. */
function checkDashes(option: string, table: FlagTable): void {
  const [, name] = /^-+(.*)/s.exec(option) ?? [];
  const intended = name && [`--${name}`, `-${name}`].find((spelling) => findFlag(spelling, table));
  if (intended) throw new UserError(`unknown flag ${option}`, { nextStep: `Did you mean ${intended}?` });
}

function parseBoolean({ name }: NamedFlag, value: string): boolean {
  if (/^(true|t|1)$/i.test(value)) return true;
  if (/^(false|f|0)$/i.test(value)) return false;
  throw new UserError(`--${name} takes no value`, { nextStep: `Write --${name} alone, or --${name}=false.` });
}

function requireValue({ name, value: placeholder = 'VALUE' }: NamedFlag, value: string | undefined): string {
  // An unset shell variable leaves the next flag where the value should be.
  if (value !== undefined && !/^--([a-z]|$)/.test(value)) return value;
  throw new UserError(`--${name} needs a value`, { nextStep: `Write it as --${name}=${placeholder}.` });
}
