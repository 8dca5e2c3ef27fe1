import { execFileSync } from 'node:child_process';
import { chmod, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pkg from '@yao-pkg/pkg/lib-es5/sea.js'; // Internal, so package.json pins pkg exactly.
import { replaceFile, withTemporaryFolder } from '../files.ts';
import { type Bundle, OLDEST_NODE, bundleStarter } from './chunks.ts';
import { EXECUTABLE_FLAGS } from './node-flags.ts';

/** In Node's words. `node` is that platform's binary, of the same version as the one that runs the build. */
export type Target = { platform: NodeJS.Platform; arch: string; node: string };

/** pkg accepts Node's words too, and then writes a broken binary. */
const PKG_PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macos', win32: 'win' };

/** Writes a copy of Node that holds the program. `output` must be absolute. */
export async function writeExecutable({ chunks }: Bundle, target: Target, output: string): Promise<void> {
  // A code cache fits only the build of V8 that wrote it.
  const isNative = target.platform === process.platform && target.arch === process.arch;
  await withTemporaryFolder(async (folder) => {
    const inFolder = (name: string): string => join(folder, name);
    await Promise.all(Object.entries(chunks).map(([name, source]) => writeFile(inFolder(name), source)));
    if (isNative) {
      execFileSync(target.node, [join(import.meta.dirname, 'code-cache.ts'), ...Object.keys(chunks).map(inFolder)]);
    }
    const assets = Object.fromEntries((await readdir(folder)).map((name) => [name, inFolder(name)]));
    const starter = inFolder('kubectl-kjob.cjs');
    await writeFile(
      starter,
      await bundleStarter('start-executable.ts', OLDEST_NODE, { HAS_CODE_CACHE: String(isNative) }),
    );

    await replaceFile(output, async (draft) => {
      const platform = PKG_PLATFORMS[target.platform] ?? target.platform;
      await pkg.default(starter, {
        targets: [{ nodeRange: `node${process.versions.node}`, platform, arch: target.arch, output: draft }],
        nodePath: target.node,
        useLocalNode: true,
        signature: true,
        // 'none' keeps NODE_OPTIONS, which is meant for the user's own programs, out of this one.
        seaConfig: { assets, useCodeCache: isNative, execArgv: EXECUTABLE_FLAGS, execArgvExtension: 'none' },
      } as unknown as Parameters<typeof pkg.default>[1]);
      await chmod(draft, 0o755);
    });
  });
}
