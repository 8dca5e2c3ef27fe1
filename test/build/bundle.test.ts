import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { beforeAll, expect } from 'vitest';
import { bundle } from '../../build/bundle/chunks.ts';
import { EXECUTABLE_FLAGS } from '../../build/bundle/node-flags.ts';
import { ROOT } from '../../build/paths.ts';
import { packageNotices } from '../../build/release/notices.ts';
import { test } from '../support/fixtures.ts';

let program;
beforeAll(async () => void (program = await bundle()));

const chunkOf = (module) => Object.keys(program.chunks).find((name) => name.startsWith(`${module}-`));

/** The source files of a chunk, and of those that it loads at once. */
function loadedWith(name) {
  const imports = [...program.chunks[name].matchAll(/require\("\.\/(chunk-\w+\.js)"\)/g)];
  return [...program.inputs[name], ...imports.flatMap(([, imported]) => loadedWith(imported))];
}

test('the start of every command loads neither the live view nor a parser that it may not need', () => {
  const files = loadedWith(chunkOf('command-line'));
  expect(files).toContain('node_modules/yargs-parser/build/lib/yargs-parser.js');
  expect(
    files.filter((file) => /src\/tui|node_modules\/(ink|react|yoga-layout|string-width|yaml|@kubernetes)\//.test(file)),
  ).toEqual([]);
});

test("React is the production build, and no HTTP client but Node's own is bundled", () => {
  const files = Object.values(program.inputs).flat();
  expect(files).toContain('node_modules/react/cjs/react.production.js');
  expect(files.filter((file) => /\.development\.js|node_modules\/undici\//.test(file))).toEqual([]);
});

test('the notices hold the licence of what is bundled, and nothing of the tools', () => {
  const notices = packageNotices(program);
  expect(notices).toContain(readFileSync(join(ROOT, 'node_modules/ink/license'), 'utf8').trim());
  expect(notices).toMatch(/^yoga-layout .*\n\nCopyright \(c\) Meta[^=]*Permission is hereby granted/m);
  expect(notices).not.toMatch(/^(esbuild|vitest) /m);
});

test('V8 accepts the code cache, which holds functions that have never run', async ({ sandbox }) => {
  const source = program.chunks[chunkOf('command-line')];
  const file = sandbox.write('main.js', source);
  await sandbox.start(process.execPath, [join(ROOT, 'build/bundle/code-cache.ts'), file]).expect({ code: 0 });
  const read = `const { readFileSync: read } = require('fs');
    console.log(new vm.Script(read('main.js', 'utf8'), { cachedData: read('main.js.cache') }).cachedDataRejected)`;
  await sandbox.start(process.execPath, ['-e', read, ...EXECUTABLE_FLAGS]).expect({ code: 0, stdout: 'false\n' });
  expect(readFileSync(`${file}.cache`).length).toBeGreaterThan(2 * new Script(source).createCachedData().length);
});
