import type { Flag, FlagTable } from '../support/flags.ts';
import { loadAllCommands, loadCommand } from '../commands/catalog.ts';
import { GLOBAL_FLAGS, type Command } from '../commands/command.ts';

const WIDEST = 110;
const FLAG_COLUMN = 36;

/** Help in kubectl's layout; undefined for a topic that there is none on. */
export async function helpOn(topic: string | undefined, columns = WIDEST): Promise<string | undefined> {
  const width = Math.max(60, Math.min(WIDEST, columns || WIDEST));
  const command = topic === undefined ? undefined : await loadCommand(topic);
  const sections = command
    ? commandHelp(command, width)
    : topic === 'options'
      ? flagSections(GLOBAL_FLAGS, width)
      : undefined;
  const paragraphs = topic === undefined ? await overview() : sections;
  return paragraphs && `${paragraphs.join('\n\n')}\n`;
}

export function flagForm(name: string, { short, value, choices, kind }: Flag): string {
  return `${short ? `-${short}, ` : ''}--${name}${kind === 'switch' ? '' : `=${choices?.join('|') ?? value ?? 'VALUE'}`}`;
}

export function flagText({ describe, default: usual, kind }: Flag): string {
  return `${describe}${usual ? ` (default ${usual})` : ''}${kind === 'list' ? ' (repeatable)' : ''}`;
}

export function flagGroups(table: FlagTable): [group: string, flags: [string, Flag][]][] {
  const flags = Object.entries(table);
  return [...new Set(flags.map(([, { group }]) => group))].map((name) => [
    name,
    flags.filter(([, { group }]) => group === name),
  ]);
}

async function overview(): Promise<string[]> {
  const commands = await loadAllCommands();
  const groups = [...new Set(commands.map(({ group }) => group))].map((heading) => {
    const lines = commands
      .filter(({ group }) => group === heading)
      .map(({ name, command }) => `  ${name.padEnd(12)}${command.about[0]}`);
    return [`${heading}:`, ...lines].join('\n');
  });
  return [
    'Run a Kubernetes Job, see why it waits, get every log line once, and exit with its true result.',
    ...groups,
    'Usage:\n  kubectl kjob COMMAND [flags]',
    'Use "kubectl kjob COMMAND --help" for more about a command.\nUse "kubectl kjob options" for the flags that every command takes.',
  ];
}

function commandHelp({ about, examples, flags, usage }: Command, width: number): string[] {
  return [
    ...about.map((paragraph, place) => wrap(place === 0 ? `${paragraph}.` : paragraph, width).join('\n')),
    `Examples:\n${examples.map(([comment, line]) => `  # ${comment}\n  ${line}`).join('\n\n')}`,
    ...flagSections(flags, width),
    `Usage:\n${usage.map((line) => `  kubectl kjob ${line}`).join('\n')}`,
    'Use "kubectl kjob options" for the flags that every command takes, such as -n and --context.',
  ];
}

function flagSections(table: FlagTable, width: number): string[] {
  const indent = ' '.repeat(FLAG_COLUMN);
  const lineOf = ([name, flag]: [string, Flag]): string => {
    const form = `  ${flag.short ? '' : '    '}${flagForm(name, flag)}`;
    const head = form.length < FLAG_COLUMN - 1 ? form.padEnd(FLAG_COLUMN) : `${form}\n${indent}`;
    return head + wrap(flagText(flag), width - FLAG_COLUMN).join(`\n${indent}`);
  };
  return flagGroups(table).map(([group, flags]) => [`${group}:`, ...flags.map(lineOf)].join('\n'));
}

const wrap = (text: string, width: number): string[] =>
  text.match(new RegExp(String.raw`\S.{0,${width - 1}}(?=\s|$)|\S+`, 'g')) ?? [];
