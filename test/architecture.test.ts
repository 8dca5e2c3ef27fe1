// Which folder may import which is checked by eslint.config.js.
import { globSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { ROOT } from '../build/paths.ts';

const SOURCES = Object.fromEntries(
  globSync('src/**/*.{ts,tsx}', { cwd: ROOT })
    .sort()
    .map((path) => [path.replaceAll(sep, '/'), readFileSync(join(ROOT, path), 'utf8')]),
);

/** One cycle for each import that leads back to a file still being visited. Type imports and import() count. */
function importCycles(sources) {
  const cycles = [];
  const visited = new Set();
  function visit(file, path) {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    if (visited.has(file) || !(file in sources)) return;
    visited.add(file);
    const specifiers = new Set(ts.preProcessFile(sources[file]).importedFiles.map(({ fileName }) => fileName));
    for (const specifier of specifiers)
      if (specifier.startsWith('.')) visit(posix.join(file, '..', specifier), [...path, file]);
  }
  for (const file of Object.keys(sources)) visit(file, []);
  return cycles;
}

function duplicateTypes(sources) {
  const files = new Map();
  const kinds = [ts.isTypeAliasDeclaration, ts.isInterfaceDeclaration, ts.isClassDeclaration, ts.isEnumDeclaration];
  for (const [file, text] of Object.entries(sources)) {
    const visit = (node) => {
      const name = kinds.some((is) => is(node)) && node.name?.text;
      if (name) files.set(name, [...(files.get(name) ?? []), file]);
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest));
  }
  return [...files].filter(([, paths]) => paths.length > 1).map(([name, paths]) => `${name}: ${paths.join(', ')}`);
}

test('src/ has no import cycles', () => {
  expect(Object.keys(SOURCES)).toContain('src/main.ts');
  expect(importCycles(SOURCES)).toEqual([]);
});

test('no type name is declared twice in src/', () => {
  expect(duplicateTypes(SOURCES)).toEqual([]);
});

test('a cycle is found through a type import, a re-export and import()', () => {
  const sources = {
    'a.ts': "import type { B } from './x/b.ts'; import './c.ts';",
    'x/b.ts': "export * from '../c.ts';",
    'c.ts': "const load = () => import('./a.ts');",
  };
  expect(importCycles(sources)).toEqual(['a.ts > x/b.ts > c.ts > a.ts']);
  expect(importCycles({ ...sources, 'c.ts': '' })).toEqual([]);
});

test('a duplicate is found whether it is exported, local or a class', () => {
  const sources = {
    'a.ts': 'export type A = 1; class B {}',
    'b.ts': "import type { B } from './a.ts'; function f() { interface A {} }",
    'c.ts': 'type B = 1;',
  };
  expect(duplicateTypes(sources)).toEqual(['A: a.ts, b.ts', 'B: a.ts, c.ts']);
});
