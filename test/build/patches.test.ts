import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PATCHES, applyPatches } from '../../build/bundle/patches.ts';
import { ROOT } from '../../build/paths.ts';

test.each(PATCHES)('$file still matches its patch: $why', ({ file, find }) => {
  const source = readFileSync(join(ROOT, 'node_modules', file), 'utf8');
  expect(source).toContain(find);
  expect(applyPatches(file, source)).not.toBe(source);
});

test('a dependency whose patched text has changed fails the build, with the reason for the patch', () => {
  expect(() => applyPatches('ink/build/reconciler.js', 'export {};')).toThrow(/no longer contains.*devtools/);
});
