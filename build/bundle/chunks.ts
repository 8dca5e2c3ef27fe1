import { basename, join } from 'node:path';
import { build, transform } from 'esbuild';
import { ROOT } from '../paths.ts';
import { patchDependencies } from './patches.ts';

export const OLDEST_NODE = 20;

/** The program in pieces, cut at each `await import()`, so that a command pays only for the code that it runs. */
export type Bundle = {
  /** By file name, the source of a function of `module` and `require`. loader.ts starts with `main.js`. */
  chunks: Record<string, string>;
  /** By file name, the source files that went into each chunk, relative to the repository. */
  inputs: Record<string, string[]>;
};

export async function bundle(entry = join(ROOT, 'src/main.ts')): Promise<Bundle> {
  // esbuild splits ES modules only, while a single executable runs CommonJS only. Hence two passes.
  const { outputFiles, metafile } = await build({
    entryPoints: { main: entry },
    absWorkingDir: ROOT,
    outdir: 'chunks',
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: `node${OLDEST_NODE}`,
    jsx: 'automatic',
    minify: true,
    legalComments: 'none', // The release carries each licence in full.
    define: { 'process.env.NODE_ENV': '"production"' }, // React's development build is slower and keeps every render.
    plugins: [patchDependencies],
  });
  const chunks = await Promise.all(outputFiles.map(async ({ path, text }) => [basename(path), await toFunction(text)]));
  const inputs = Object.entries(metafile.outputs).map(([path, output]) => [
    basename(path),
    Object.keys(output.inputs).filter((input) => output.inputs[input]?.bytesInOutput),
  ]);
  return { chunks: Object.fromEntries(chunks), inputs: Object.fromEntries(inputs) };
}

/** Bundles one of the small programs that start the chunks, for that major version of Node and later ones. */
export async function bundleStarter(file: string, node: number, define: Record<string, string>): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, file)],
    write: false,
    bundle: true,
    platform: 'node',
    target: `node${node}`,
    define,
  });
  return outputFiles.map(({ text }) => text).join('');
}

async function toFunction(module: string): Promise<string> {
  const { code } = await transform(module, {
    format: 'cjs',
    target: `node${OLDEST_NODE}`,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'module.url' },
    minify: true,
    logOverride: { 'empty-import-meta': 'silent' },
  });
  return `(function(module,require){"use strict";${code}})`;
}
