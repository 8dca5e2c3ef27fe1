import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../build/paths.ts';

export type CodeBlock = { heading: string; language: string; text: string };

/** The fenced blocks of a page such as `docs/running.md`, each with the heading above it. */
export function codeBlocks(page: string): CodeBlock[] {
  const markdown = readFileSync(join(ROOT, page), 'utf8');
  const blocks: CodeBlock[] = [];
  let heading = '';
  for (const [, title, language = '', text = ''] of markdown.matchAll(/^#+ (.*)$|^```(\w*).*\n([^]*?)^```$/gm)) {
    if (title === undefined) blocks.push({ heading, language, text });
    else heading = title;
  }
  return blocks;
}

/** The commands under a heading, as one script: `sh` blocks whole, and the `$ ` lines of `console` blocks. */
export function shellExample(page: string, heading: string): string {
  const script = codeBlocks(page)
    .filter((block) => block.heading === heading)
    .map(commandsOf)
    .join('');
  if (!script) throw new Error(`${page} has no shell example under "${heading}"`);
  return script;
}

function commandsOf({ language, text }: CodeBlock): string {
  if (language === 'sh' || language === 'bash') return text;
  if (language !== 'console') return '';
  return [...text.matchAll(/^\$ ((?:.*\\\n)*.*\n)/gm)].map(([, command]) => command).join('');
}
