import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { packFiles, type Upload, type UploadFile } from '../manifest/edits/uploads.ts';
import type { UploadRequest } from '../manifest/settings/files.ts';
import { UserError } from '../support/errors.ts';
import { readCapped } from '../support/read-file.ts';
import { withFileErrors, type InputHost } from './read-file.ts';

/** The size limit of a ConfigMap. */
const MAX_BYTES = 1024 * 1024;
/** Each file adds a volume item to the Job and to each of its pods. */
const MAX_ENTRIES = 2000;
const USE_A_VOLUME = 'Send a project with --code, and put data in the image or in a volume for --mount.';

type FolderWalk = {
  local: string;
  root: string;
  host: InputHost;
  notices: string[];
  files: UploadFile[];
  bytes: number;
  entries: number;
};

export async function readUpload(
  { local, destination }: UploadRequest,
  host: InputHost,
): Promise<{ upload: Upload; notices: string[] }> {
  const stats = await withFileErrors(local, () => stat(local)).catch((cause: unknown) => {
    if (destination !== undefined || !basename(local).includes(':')) throw cause;
    const nextStep = 'A path in the container starts with a slash: LOCAL:/PATH.';
    throw new UserError(`--upload "${local}" does not exist`, { nextStep, cause });
  });
  const isFolder = stats.isDirectory();
  const name = basename(local) === '.' ? '.' : basename(resolve(local));
  const root = isFolder ? await withFileErrors(local, () => realpath(local)) : local;
  const walk: FolderWalk = { local, root, host, notices: [], files: [], bytes: 0, entries: 0 };
  if (isFolder) await addFolder(walk, '', [root]);
  else await addFile(walk, local, name, stats.mode);
  if (walk.files.length === 0) {
    throw new UserError(`--upload "${local}" holds no file`, { nextStep: 'Check the path.' });
  }
  const { uploadWarnings } = await import('../code/upload-warnings.ts');
  walk.notices.push(...(await uploadWarnings({ local, isFolder, files: walk.files }, host)));
  return { upload: { name, destination, isFolder, ...packFiles(walk.files, isFolder) }, notices: walk.notices };
}

/** `parents` are the real paths of the enclosing folders, to detect link cycles. */
async function addFolder(walk: FolderWalk, prefix: string, parents: string[]): Promise<void> {
  const folder = join(walk.local, prefix);
  for (const name of (await withFileErrors(folder, () => readdir(folder))).sort()) {
    const path = join(folder, name);
    if (name === '.git') {
      walk.notices.push(`${path} is left out of the upload`);
      continue;
    }
    if (++walk.entries > MAX_ENTRIES) {
      throw new UserError(`--upload "${walk.local}" holds more than ${MAX_ENTRIES} files and folders`, {
        nextStep: USE_A_VOLUME,
      });
    }
    const [real, stats] = await withFileErrors(path, () => Promise.all([realpath(path), stat(path)]));
    const refusal = (why: string): UserError =>
      new UserError(`"${path}" cannot be uploaded: ${why}`, {
        nextStep: 'Move it out of the folder, or upload it alone.',
      });
    if (parents.includes(real)) throw refusal('it links to a folder that holds it');
    if (!real.startsWith(join(walk.root, sep))) throw refusal(`it links to ${real}, outside the folder`);
    if (prefix === '' && name.startsWith('..')) throw refusal('Kubernetes reserves names that start with ".."');
    if (stats.isDirectory()) await addFolder(walk, `${prefix}${name}/`, [...parents, real]);
    else if (stats.isFile()) await addFile(walk, path, prefix + name, stats.mode);
    else throw refusal('it is not a regular file');
  }
}

async function addFile(walk: FolderWalk, localPath: string, path: string, mode: number): Promise<void> {
  const bytes = await withFileErrors(localPath, () =>
    readCapped(createReadStream(localPath), MAX_BYTES - walk.bytes, walk.host.signal),
  );
  if (!bytes) {
    throw new UserError(`--upload "${walk.local}" is larger than 1 MiB, which is the limit for a ConfigMap`, {
      nextStep: USE_A_VOLUME,
    });
  }
  walk.bytes += bytes.length;
  // Windows has no executable bit.
  const executable = walk.host.platform === 'win32' ? bytes.toString('latin1', 0, 2) === '#!' : (mode & 0o111) !== 0;
  walk.files.push({ path, bytes, executable });
}
