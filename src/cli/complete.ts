import { withDefaults, type ShellCompletion, type Flag, type FlagTable } from '../support/flags.ts';
import { printable } from '../support/text.ts';
import { splitCommandName } from './command-name.ts';
import { parseArgs, type ParsedArgs } from './parse.ts';
import { loadAllCommands, loadCommand, type Program } from './program.ts';
import { findFlag, takesNext } from './spellings.ts';

/** The shell is frozen until it has the answer. */
const LIST_TIMEOUT_MS = 1500;
/** The last line is one of Cobra's directives, which says whether the shell should offer file names. */
const [WITH_FILES, NO_FILES] = [':0', ':4'];
/** For a candidate such as `pvc/data:`, which the user goes on typing. */
const NO_FILES_OR_SPACE = ':6';

type Candidates = readonly string[] | 'files';
type ListNames = (resource: string) => Promise<string[]>;

/** Answers kubectl's plugin completion with one candidate per line. The last of `args` is the one being typed. */
export async function complete(program: Program, args: readonly string[]): Promise<string> {
  const typed = args.at(-1) ?? '';
  const [, option, value] = /^(--[^=]+)=(.*)/s.exec(typed) ?? [];
  const prefix = value ?? typed;
  const candidates = await findCandidates(program, args.slice(0, -1), prefix, option);
  if (candidates === 'files') return `${WITH_FILES}\n`;
  const matches = candidates.filter((each) => each.startsWith(prefix));
  return `${[...matches, matches[0]?.endsWith(':') ? NO_FILES_OR_SPACE : NO_FILES].join('\n')}\n`;
}

/** `option` is set when `prefix` is what follows `--option=`. */
async function findCandidates(
  program: Program,
  args: readonly string[],
  prefix: string,
  option: string | undefined,
): Promise<Candidates> {
  const { name, rest } = splitCommandName(args, program.globalFlags);
  if (rest.includes('--')) return 'files';
  const command = name === undefined ? undefined : await loadCommand(program.catalog, name);
  const table: FlagTable = { ...command?.flags, ...program.globalFlags };
  const namesAfter = (before: readonly string[]): ListNames => nameLister(program, tryParse(before, table));

  if (option !== undefined) return flagValues(findFlag(option, table), prefix, namesAfter(rest));
  const previous = findFlag(rest.at(-1) ?? '', table);
  if (previous && takesNext(previous, undefined)) return flagValues(previous, prefix, namesAfter(rest.slice(0, -1)));
  if (prefix.startsWith('-')) return Object.entries(table).map(([flag, { describe }]) => `--${flag}\t${describe}`);
  if (name === undefined || (name === 'help' && rest.length === 0))
    return (await loadAllCommands(program.catalog)).map((entry) => `${entry.name}\t${entry.command.about[0]}`);

  const parsed = tryParse(rest, table);
  if (!parsed || parsed.positionals.length >= (command?.positionals?.completeMax ?? command?.positionals?.max ?? 0))
    return [];
  const listNames = nameLister(program, parsed);
  const listUnused: ListNames = async (resource) => (await listNames(resource)).filter((each) => !rest.includes(each));
  return expand(command?.positionals?.complete, prefix, listUnused);
}

async function flagValues(flag: Flag | undefined, prefix: string, listNames: ListNames): Promise<Candidates> {
  return flag?.choices ?? (await expand(flag?.complete, prefix, listNames));
}

async function expand(
  completion: ShellCompletion | undefined,
  prefix: string,
  listNames: ListNames,
): Promise<Candidates> {
  switch (completion?.kind) {
    case undefined:
      return [];
    case 'path':
      return 'files';
    case 'commaSeparated':
      return completion.values.map((value) => prefix.slice(0, prefix.lastIndexOf(',') + 1) + value);
    case 'name': {
      if (prefix.startsWith('@')) return completion.aliases ?? [];
      const [typed = '', type] = /^([a-z]+)[a-z0-9.]*\//.exec(prefix) ?? [];
      const resource =
        type === undefined ? completion.resource : new Map(Object.entries(completion.types ?? {})).get(type);
      return resource === undefined
        ? []
        : (await listNames(resource)).map((name) => typed + name + (completion.suffix ?? ''));
    }
    case 'pathOrName': {
      const [type, resource] =
        Object.entries(completion.resources).find(([each]) => prefix.startsWith(`${each}/`)) ?? [];
      return resource === undefined ? 'files' : (await listNames(resource)).map((name) => `${type}/${name}:`);
    }
    case 'typeAndName': {
      if (prefix.startsWith('@')) return completion.aliases ?? [];
      const lists = Object.entries(completion.resources).map(async ([type, resource]) =>
        (await listNames(resource)).map((name) => `${type}/${name}`),
      );
      return (await Promise.all(lists)).flat();
    }
  }
}

// Completion has nowhere to show an error: anything it printed would land in the line being typed.

function tryParse(args: readonly string[], table: FlagTable): ParsedArgs | undefined {
  try {
    return parseArgs(args, table, '');
  } catch {
    return undefined;
  }
}

function nameLister(program: Program, parsed: ParsedArgs | undefined): ListNames {
  return async (resource) => {
    if (!parsed) return [];
    const flags = withDefaults(program.globalFlags, parsed.given);
    const names = await program.listNames(resource, flags, AbortSignal.timeout(LIST_TIMEOUT_MS)).catch(() => []);
    return [...new Set(names.map(printable))];
  };
}
