import type { Flag, FlagTable } from '../support/flags.ts';
import { loadAllCommands, loadCommand, type CommandSpec, type Program } from './program.ts';

const MIN_WIDTH = 60;
const MAX_WIDTH = 110;
const FLAG_COLUMN = 36;

/** Help in kubectl's layout, or undefined for an unknown topic. Without a topic it lists the commands. */
export async function helpText(
  program: Program,
  topic: string | undefined,
  columns?: number,
): Promise<string | undefined> {
  const width = Math.max(MIN_WIDTH, Math.min(MAX_WIDTH, columns || MAX_WIDTH));
  const join = (paragraphs: string[]): string => `${paragraphs.join('\n\n')}\n`;
  if (topic === undefined) return join(await overview(program));
  if (topic === 'options') return join(flagSections(program.globalFlags, width));
  const command = await loadCommand(program.catalog, topic);
  return command && join(commandHelp(program, command, width));
}

export function flagSyntax(name: string, { short, value, choices, kind }: Flag): string {
  return `${short ? `-${short}, ` : ''}--${name}${kind === 'switch' ? '' : `=${choices?.join('|') ?? value ?? 'VALUE'}`}`;
}

export function flagDescription({ describe, default: defaultValue, kind }: Flag): string {
  return `${describe}${defaultValue ? ` (default ${defaultValue})` : ''}${kind === 'list' ? ' (repeatable)' : ''}`;
}

export function flagGroups(table: FlagTable): [group: string, flags: [string, Flag][]][] {
  const flags = Object.entries(table);
  return [...new Set(flags.map(([, { group }]) => group))].map((name) => [
    name,
    flags.filter(([, { group }]) => group === name),
  ]);
}

async function overview(program: Program): Promise<string[]> {
  const commands = await loadAllCommands(program.catalog);
  const groups = [...new Set(commands.map(({ group }) => group))].map((heading) => {
    const lines = commands
      .filter(({ group }) => group === heading)
      .map(({ name, command }) => `  ${name.padEnd(12)}${command.about[0]}`);
    return [`${heading}:`, ...lines].join('\n');
  });
  return [
    program.summary,
    ...groups,
    `Usage:\n  ${program.name} COMMAND [flags]`,
    `Use "${program.name} COMMAND --help" for more about a command.\nUse "${program.name} options" for the flags that every command takes.`,
  ];
}

function commandHelp(program: Program, { about, examples, flags, usage }: CommandSpec, width: number): string[] {
  return [
    ...about.map((paragraph, index) => wrap(index === 0 ? `${paragraph}.` : paragraph, width).join('\n')),
    `Examples:\n${examples.map(([comment, line]) => `  # ${comment}\n  ${line}`).join('\n\n')}`,
    ...flagSections(flags, width),
    `Usage:\n${usage.map((line) => `  ${program.name} ${line}`).join('\n')}`,
    `Use "${program.name} options" for the flags that every command takes, such as ${program.globalFlagExamples}.`,
  ];
}

function flagSections(table: FlagTable, width: number): string[] {
  const indent = ' '.repeat(FLAG_COLUMN);
  const lineOf = ([name, flag]: [string, Flag]): string => {
    const syntax = `  ${flag.short ? '' : '    '}${flagSyntax(name, flag)}`;
    const head = syntax.length < FLAG_COLUMN - 1 ? syntax.padEnd(FLAG_COLUMN) : `${syntax}\n${indent}`;
    return head + wrap(flagDescription(flag), width - FLAG_COLUMN).join(`\n${indent}`);
  };
  return flagGroups(table).map(([group, flags]) => [`${group}:`, ...flags.map(lineOf)].join('\n'));
}

const wrap = (text: string, width: number): string[] =>
  text.match(new RegExp(String.raw`\S.{0,${width - 1}}(?=\s|$)|\S+`, 'g')) ?? [];
