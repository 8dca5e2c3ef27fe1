import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { REFERENCE, referencePage } from '../../build/reference.ts';
import { CATALOG } from '../../src/commands/catalog.ts';
import { test } from '../support/fixtures.ts';
import { jsonOf } from '../support/schema.ts';

const page = readFileSync(REFERENCE, 'utf8');
const sections = new Map(page.split(/^## /m).map((section) => [section.split('\n', 1)[0], section]));

/** Every flag of a section, in its long and short form and with each of its choices. */
function wordsOf(section) {
  const rows = [...section.matchAll(/^\| `(?:(-\w), )?(--[\w-]+)(?:=([^`]+))?`/gm)];
  return rows.flatMap(([, short, long, value]) =>
    (value?.split('\\|') ?? [undefined]).flatMap((choice) =>
      [long, short].filter(Boolean).flatMap((flag) => (choice ? [flag, choice] : [flag])),
    ),
  );
}

test('the reference is what `npm run reference` makes', async () => {
  expect(page).toBe(await referencePage());
});

test.for(Object.keys(CATALOG))('%s accepts every flag that the reference gives it', async (name, { sandbox }) => {
  const own = wordsOf(sections.get(name));
  expect(own.length).toBeGreaterThan(0);
  // Flags are checked before help is shown, and --help is among them.
  const words = [name, ...own, ...wordsOf(sections.get('Every command'))];
  const { stdout } = await sandbox.kjob(words).expect({ code: 0, stdout: new RegExp(`kubectl kjob ${name}`) });
  expect(own.filter((word) => word.startsWith('--') && !stdout.includes(word))).toEqual([]);
  await sandbox.kjob([...words, '--unheard-of']).expect({ code: 125, stderr: /unknown flag --unheard-of/ });
});

test('the version is the same in every form', async ({ sandbox }) => {
  const { version } = await jsonOf('version', sandbox.kjob(['version', '-o', 'json']));
  for (const word of ['version', '--version'])
    await sandbox.kjob([word]).expect({ code: 0, stdout: `kubectl-kjob ${version}\n` });
});
