// npm run release: see docs/installing.md.
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { bundle } from '../bundle/chunks.ts';
import { writeExecutable } from '../bundle/executable.ts';
import { stripSymbols } from '../bundle/strip.ts';
import { sha256, withTemporaryFolder } from '../files.ts';
import { DIST } from '../paths.ts';
import { writeArchive } from './archive.ts';
import { krewManifest } from './krew-manifest.ts';
import { findNodeSource } from './node.ts';
import { nodeNotice, packageNotices } from './notices.ts';
import { PLATFORMS, type Platform, binaryName } from './platforms.ts';
import { isSigned, setUpCodesign } from './signature.ts';

const MAX_ARCHIVE_MB = 45;

const { values: flags } = parseArgs({
  options: {
    'download-url': { type: 'string' },
    'node-from': { type: 'string', default: 'https://nodejs.org/dist' },
    output: { type: 'string', default: DIST },
  },
});
const output = resolve(flags.output);
await mkdir(output, { recursive: true });
await setUpCodesign();
const source = await findNodeSource(flags['node-from']);
const program = await bundle();
const notices = packageNotices(program) + nodeNotice(source.description);

// One at a time, since pkg changes the working directory.
const archives: string[] = [];
for (const platform of PLATFORMS) archives.push(await withTemporaryFolder((folder) => release(platform, folder)));

const checksums = await Promise.all(
  archives.map(async (path) => `${sha256(await readFile(path))}  ${basename(path)}\n`),
);
await writeFile(join(output, 'checksums.txt'), checksums.join(''));
await writeFile(join(output, 'plugin.yaml'), krewManifest(archives, flags['download-url']));
console.log(`Wrote checksums.txt and plugin.yaml. The binaries embed ${source.description}.`);
if (!flags['download-url'])
  console.log('Without --download-url, pass both --manifest and --archive to `kubectl krew install`.');

async function release(platform: Platform, folder: string): Promise<string> {
  const fetched = await source.fetch(platform, folder);
  const node = platform.os === 'linux' ? await stripSymbols(fetched) : fetched;
  const binary = join(folder, binaryName(platform));
  await writeExecutable(program, { ...platform, node }, binary);
  if (platform.os === 'darwin' && !isSigned(await readFile(binary))) {
    throw new Error(`The binary for darwin ${platform.goArch} could not be signed, and macOS would not run it.`);
  }
  const archive = await writeArchive(platform, { binary, notices }, output);
  const megabytes = (await stat(archive)).size / 1e6;
  console.log(`Wrote ${basename(archive)}, ${megabytes.toFixed(1)} MB.`);
  if (megabytes > MAX_ARCHIVE_MB) throw new Error(`${basename(archive)} is over the limit of ${MAX_ARCHIVE_MB} MB.`);
  return archive;
}
