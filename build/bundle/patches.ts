import { readFile } from 'node:fs/promises';
import type { Plugin } from 'esbuild';

/** An edit to a dependency as it is bundled. The build fails if the text is no longer there exactly once. */
export type Patch = { file: string; why: string; find: string; replace: string };

const YARGS_PLATFORM = 'yargs/lib/platform-shims/esm.mjs';

export const PATCHES: Patch[] = [
  {
    file: 'yoga-layout/dist/src/index.js',
    why: 'CommonJS has no top-level await, so the WebAssembly is compiled on the spot.',
    find: 'const Yoga = wrapAssembly(await loadYoga());',
    replace: `const assembly = {
      instantiateWasm(dataUrl, imports, receive) {
        const bytes = Buffer.from(dataUrl.slice(dataUrl.indexOf(',') + 1), 'base64');
        const instance = new WebAssembly.Instance(new WebAssembly.Module(bytes), imports);
        receive(instance);
        return instance.exports;
      },
    };
    loadYoga(assembly);
    const Yoga = wrapAssembly(assembly);`,
  },
  {
    file: 'yoga-layout/dist/binaries/yoga-wasm-base64-esm.js',
    why: 'The hook above needs the WebAssembly, which Emscripten keeps to itself.',
    find: 'return h.instantiateWasm(',
    replace: 'return h.instantiateWasm(H,',
  },
  {
    file: 'ink/build/reconciler.js',
    why: "React's devtools load through a top-level await, and are not installed.",
    find: "await import('./devtools.js');",
    replace: '',
  },
  {
    file: 'ink/build/reconciler.js',
    why: "So does ink's package.json, which only those devtools show.",
    find: 'await loadPackageJson();',
    replace: '{};',
  },
  {
    file: 'yargs/build/lib/command.js',
    why: 'yargs lays out the whole help text before every command, in case its handler asks for it.',
    find: 'yargs.getInternalMethods().getUsageInstance().cacheHelpMessage();',
    replace: '',
  },
  {
    file: YARGS_PLATFORM,
    why: 'Loading string-width starts ICU and compiles Unicode patterns. Only help needs it.',
    find: "import stringWidth from 'string-width';",
    replace: "const stringWidth = (text) => require('string-width').default(text);",
  },
  {
    file: YARGS_PLATFORM,
    why: 'cliui loads a string-width of its own.',
    find: "import cliui from 'cliui'",
    replace: "const cliui = (options) => require('cliui').default(options);",
  },
  {
    file: YARGS_PLATFORM,
    why: 'The two edits above need the `require` that esbuild follows, which this one would hide.',
    find: 'const require = createRequire(import.meta.url);',
    replace: '',
  },
  {
    file: YARGS_PLATFORM,
    why: "node:assert is not in Node's start-up snapshot, and takes milliseconds to load.",
    find: "import { notStrictEqual, strictEqual } from 'assert'",
    replace: `const notStrictEqual = (a, b, message) => Object.is(a, b) && require('assert').fail(message);
      const strictEqual = (a, b, message) => Object.is(a, b) || require('assert').fail(message);`,
  },
  {
    file: YARGS_PLATFORM,
    why: "yargs would guess the version from whatever package.json lies above the user's folder.",
    find: "import escalade from 'escalade/sync'",
    replace: "const escalade = () => { throw new Error('A bundle has no package.json.'); };",
  },
  {
    file: 'y18n/build/lib/platform-shims/node.js',
    why: "yargs' translations are not bundled, and it would look for them in folders above the program.",
    find: "import { readFileSync, statSync, writeFile } from 'fs';",
    replace: "const readFileSync = () => '{}', statSync = () => ({ isFile: () => true }), writeFile = undefined;",
  },
];

export function applyPatches(file: string, source: string): string {
  return PATCHES.filter((patch) => patch.file === file).reduce((text, { find, replace, why }) => {
    const parts = text.split(find);
    if (parts.length !== 2)
      throw new Error(`${file} no longer holds "${find}" exactly once. It is patched since: ${why}`);
    return parts.join(replace);
  }, source);
}

export const patchDependencies: Plugin = {
  name: 'patch-dependencies',
  setup(build) {
    for (const file of new Set(PATCHES.map((patch) => patch.file))) {
      const filter = new RegExp(`node_modules/${file}$`.replaceAll('.', '\\.').replaceAll('/', '[\\\\/]'));
      build.onLoad({ filter }, async ({ path }) => ({ contents: applyPatches(file, await readFile(path, 'utf8')) }));
    }
  },
};
