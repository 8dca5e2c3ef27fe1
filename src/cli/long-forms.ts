import { UserError } from '../support/errors.ts';
import type { Flag, FlagTable } from '../support/flags.ts';
import { closest } from './closest.ts';

export type Words = { flags: string[]; names: string[]; command: string[] };

/**
 * Sorts the words as kubectl does, and spells each flag out as `--name` and its value. yargs alone would read `-ojson`
 * as five switches, and take a Job named `true` for the value of the switch before it.
 */
export function longForms(args: readonly string[], table: FlagTable, commandName: string): Words {
  const words: Words = { flags: [], names: [], command: [] };
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return { ...words, command: rest };
    if (!/^-./.test(word)) {
      words.names.push(word);
      continue;
    }
    // kubectl's -v takes a level.
    if (/^--?v=?\d+$/.test(word)) word = '-v';
    const { name, value, more } = splitFlag(word, table);
    const flag = Object.hasOwn(table, name) ? table[name] : undefined;
    if (!flag) throw unknownFlag(word, table, commandName);
    if (more) rest.unshift(more);
    if (flag.kind === 'switch') words.flags.push(`--${name}=${switchValue(name, value)}`);
    else words.flags.push(`--${name}`, value ?? nextValue(rest, name, flag));
  }
  return words;
}

function splitFlag(word: string, table: FlagTable): { name: string; value?: string; more?: string } {
  const [, long, value] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  if (long !== undefined) return { name: long, value };
  // As a short flag with its value, -secret-env=... would name a server.
  const spelt = word.slice(1).replace(/=.*/s, '');
  if (Object.hasOwn(table, spelt))
    throw new UserError(`-${spelt} lacks a dash`, { nextStep: `Did you mean --${spelt}?` });
  const [name = '', flag] = Object.entries(table).find(([, { short }]) => short === word[1]) ?? [];
  const attached = word.slice(2);
  if (attached.startsWith('=')) return { name, value: attached.slice(1) };
  if (attached === '') return { name };
  return flag?.kind === 'switch' ? { name, more: `-${attached}` } : { name, value: attached };
}

function switchValue(name: string, value = 'true'): string {
  if (/^(true|t|1)$/i.test(value)) return 'true';
  if (/^(false|f|0)$/i.test(value)) return 'false';
  throw new UserError(`--${name} takes no value, but was given "${value}"`, { nextStep: `Write --${name} alone.` });
}

function nextValue(rest: string[], name: string, { bare, choices, value: placeholder = 'VALUE' }: Flag): string {
  if (bare !== undefined && !choices?.includes(rest[0] ?? '')) return bare;
  const value = rest.shift();
  // An unset shell variable leaves the next flag where the value was meant to be.
  if (value !== undefined && !/^--([a-z]|$)/.test(value)) return value;
  throw new UserError(`--${name} needs a value`, { nextStep: `Write it as --${name}=${placeholder}.` });
}

function unknownFlag(word: string, table: FlagTable, commandName: string): UserError {
  // Only the name is repeated, since the value may be a secret.
  const typed = word.startsWith('--') ? word.replace(/=.*/s, '') : word.slice(0, 2);
  const meant = closest(typed.slice(2), Object.keys(table));
  const forCommand = commandName === 'run' ? "; the flags of the Job's own command go after --" : '';
  return new UserError(`unknown flag ${typed}`, {
    nextStep: meant
      ? `Did you mean --${meant}?`
      : `See kubectl kjob ${commandName} --help${forCommand}`.replace('  ', ' '),
  });
}
