// Writes docs/reference.md from the tables that the parser and --help read.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { flagDescription, flagGroups, flagSyntax } from '../src/cli/help.ts';
import { loadAllCommands, type CatalogEntry } from '../src/cli/program.ts';
import { CATALOG } from '../src/commands/catalog.ts';
import { GLOBAL_FLAGS } from '../src/commands/global-flags.ts';
import type { FlagTable } from '../src/support/flags.ts';
import { ROOT } from './paths.ts';

export const REFERENCE = join(ROOT, 'docs', 'reference.md');

export async function referencePage(): Promise<string> {
  const commands = await loadAllCommands(CATALOG);
  const rows = commands.map(({ name, command }) => `| [\`${name}\`](#${name}) | ${prose(command.about[0])} |`);
  const blocks = [
    '# Command reference',
    '<!-- Made by `npm run reference` from the tables in src/commands. -->',
    'A Job is named as `NAME`, `job/NAME` or `job.batch/NAME`, and the name of a sweep stands for all its points. A `DURATION` is written `90s`, `1h30m`, `2d` or as a number of seconds, and `0` means no limit. [Scripts and CI](scripts.md) has the exit codes.',
    ['| Command | Does |', '| --- | --- |', ...rows].join('\n'),
    ...commands.flatMap(sectionOf),
    '## Every command',
    ...flagTables(GLOBAL_FLAGS),
  ];
  return format(blocks.join('\n\n'), { ...(await resolveConfig(REFERENCE)), filepath: REFERENCE });
}

function sectionOf({ name, command: { about, usage, examples, flags } }: CatalogEntry): string[] {
  const [summary, ...more] = about;
  return [
    `## ${name}`,
    prose([`${summary}.`, ...more].join(' ')),
    fenced('text', usage.map((line) => `kubectl kjob ${line}`).join('\n')),
    fenced('sh', examples.map(([comment, line]) => `# ${comment}\n${line}`).join('\n')),
    ...flagTables(flags),
  ];
}

function flagTables(table: FlagTable): string[] {
  const cell = (text: string): string => text.replaceAll('|', '\\|');
  return flagGroups(table).map(([group, flags]) => {
    const rows = flags.map(
      ([name, flag]) => `| \`${cell(flagSyntax(name, flag))}\` | ${cell(prose(flagDescription(flag)))} |`,
    );
    return [`| ${group} | |`, '| --- | --- |', ...rows].join('\n');
  });
}

const fenced = (language: string, text: string): string => `\`\`\`${language}\n${text}\n\`\`\``;

/** Help is plain text; on the page, its flags are code. */
const prose = (text: string): string => text.replace(/(?<=^|[ (])(-o (yaml|json)|--?[a-z][-a-z]*)/g, '`$1`');

if (import.meta.main) writeFileSync(REFERENCE, await referencePage());
