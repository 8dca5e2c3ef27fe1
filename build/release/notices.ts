import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Bundle } from '../bundle/chunks.ts';
import { ROOT } from '../paths.ts';

/** The licence of every package that has code in the bundle. */
export function packageNotices({ inputs }: Bundle): string {
  const folders = new Set(Object.values(inputs).flatMap((files) => files.flatMap(packageFolder)));
  return [...folders].sort().map(noticeOf).join('');
}

/** Node's licence, which includes those of V8, OpenSSL and its other dependencies. */
export function nodeNotice(description: string): string {
  return section(description, readFileSync(join(dirname(process.execPath), '../LICENSE'), 'utf8'));
}

const packageFolder = (file: string): string[] => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [];

const section = (title: string, text: string): string => `${'='.repeat(80)}\n${title}\n\n${text.trim()}\n\n`;

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(ROOT, folder, file), 'utf8');
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(join(ROOT, folder))
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map(read);
  if (texts.length === 0 && license !== 'MIT') throw new Error(`${name} is bundled, but has no licence file.`);
  return section(`${name} ${version} (${license})`, texts.join('\n') || mitLicence(author?.name ?? author));
}

/** For a package that names the MIT licence but leaves out its text. */
function mitLicence(holder: string): string {
  const terms = readFileSync(join(ROOT, 'node_modules/react/LICENSE'), 'utf8');
  return `Copyright (c) ${holder}\n\n${terms.slice(terms.indexOf('Permission is hereby granted'))}`;
}
