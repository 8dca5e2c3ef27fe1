import { readFile } from 'node:fs/promises';
import type { Plugin } from 'esbuild';
import { NARROW } from '../../src/support/width.ts';
import { joinRows } from './ink-rows.ts';

/** An edit to a dependency as it is bundled. The build fails if the text is no longer there exactly once. */
export type Patch = { file: string; why: string; find: string; replace: string };

export const PATCHES: Patch[] = [
  {
    file: 'yoga-layout/dist/src/index.js',
    why: 'CommonJS has no top-level await, so the WebAssembly is compiled synchronously.',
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
    why: 'The hook above needs the WebAssembly, which Emscripten does not pass to it.',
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
    why: "ink's package.json also loads through a top-level await, and only the devtools use it.",
    find: 'await loadPackageJson();',
    replace: '{};',
  },
  {
    file: 'ink/build/output.js',
    why: 'ink makes several objects for every cell of the window in every frame, which is most of what a frame costs.',
    find: '    get() {',
    replace: `get() {
      const rows = (${joinRows.toString()})(this.operations, this.height, stringWidth);
      if (rows) return { output: rows.join('\\n'), height: rows.length };`,
  },
  {
    file: 'ink/build/sanitize-ansi.js',
    why: 'ink parses a row again at each level of nesting, in every frame. One with only colours has nothing to remove.',
    find: 'if (!hasAnsiControlCharacters(text)) {',
    replace: String.raw`if (${NARROW}.test(text.replace(/\x1b\[[\d;]*m/g, ''))) return text;
      if (!hasAnsiControlCharacters(text)) {`,
  },
  {
    file: 'ink/build/line-update.js',
    why: "One of the view's marks would send a whole row through ICU's segmenter.",
    find: '/^[ -~]*$/u',
    replace: String(NARROW),
  },
  {
    file: 'string-width/index.js',
    why: "One of the view's marks would send a whole row through ICU's segmenter.",
    find: String.raw`/^[\u0020-\u007E]*$/`,
    replace: String(NARROW),
  },
  {
    file: 'yargs/helpers/helpers.mjs',
    why: "The parser needs none of yargs' platform layer, whose string-width starts ICU as it loads.",
    find: "import shim from '../lib/platform-shims/esm.mjs';",
    replace: 'const shim = undefined;',
  },
  {
    file: 'string-width/index.js',
    why: 'Every table loads it and few have wide characters, so ICU starts on first use.',
    find: 'const segmenter = new Intl.Segmenter();',
    replace: 'let icu; const segmenter = { segment: (text) => (icu ??= new Intl.Segmenter()).segment(text) };',
  },
  lazyPattern(String.raw`^\p{RGI_Emoji}$`),
  lazyPattern(
    String.raw`[^\p{Default_Ignorable_Code_Point}\p{Control}\p{Format}\p{Nonspacing_Mark}\p{Enclosing_Mark}\p{Surrogate}]`,
  ),
  lazyPattern(String.raw`\p{Spacing_Mark}`),
  {
    file: 'yargs-parser/build/lib/index.js',
    why: 'Only config files, which kjob does not have, need a `require` for the disk.',
    find: 'createRequire ? createRequire(import.meta.url) : undefined',
    replace: 'undefined',
  },
];

function lazyPattern(source: string): Patch {
  return {
    file: 'string-width/index.js',
    why: "V8 loads a literal's Unicode properties as it parses the file, which for the emoji takes tens of milliseconds.",
    find: `/${source}/v`,
    replace: `{
      get regex() { return (this.built ??= new RegExp(${JSON.stringify(source)}, 'v')); },
      test(text) { return this.regex.test(text); },
      [Symbol.search](text) { return text.search(this.regex); },
    }`,
  };
}

export function applyPatches(file: string, source: string): string {
  return PATCHES.filter((patch) => patch.file === file).reduce((text, { find, replace, why }) => {
    const parts = text.split(find);
    if (parts.length !== 2)
      throw new Error(
        `${file} no longer contains "${find}" exactly once. Update its patch in build/bundle/patches.ts. The reason for it: ${why}`,
      );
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
