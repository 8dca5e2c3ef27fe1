import { copyFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withTemporaryFolder } from '../files.ts';
import { ROOT } from '../paths.ts';
import { run } from '../programs.ts';
import { type Platform, archiveName, binaryName } from './platforms.ts';

export type ArchiveContents = { binary: string; notices: string };

/** Packs one platform's archive into a folder, and returns its path. krew requires a LICENSE, and no symlinks. */
export async function writeArchive(
  platform: Platform,
  { binary, notices }: ArchiveContents,
  folder: string,
): Promise<string> {
  const archive = join(folder, archiveName(platform));
  await rm(archive, { force: true }); // zip appends to an existing archive.
  await withTemporaryFolder(async (cwd) => {
    await copyFile(binary, join(cwd, binaryName(platform)));
    await copyFile(join(ROOT, 'LICENSE'), join(cwd, 'LICENSE'));
    await writeFile(join(cwd, 'NOTICES'), notices);
    const files = [binaryName(platform), 'LICENSE', 'NOTICES'];
    if (archive.endsWith('.zip')) await run('zip', ['-qX', archive, ...files], { cwd });
    else await run('tar', ['--numeric-owner', '-czf', archive, ...files], { cwd });
  });
  return archive;
}
