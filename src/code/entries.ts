import { lstatSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { dirname, isAbsolute, posix, relative, resolve, sep } from 'node:path';
import { UserError } from '../support/errors.ts';
import { textOf, type Folder, type RawPath } from './folder.ts';

/** A file or a symbolic link, as it was when it was listed. A link has a `target`, and no size. */
export type CodeEntry = Pick<Stats, 'size' | 'mode' | 'ino' | 'mtimeMs' | 'ctimeMs'> & {
  path: RawPath;
  target?: RawPath;
};

export function readEntry(folder: Folder, path: RawPath): CodeEntry {
  const stats = folder.read(path, (location) => lstatSync(location));
  const { size, mode, ino, mtimeMs, ctimeMs } = stats;
  const entry = { path, size, mode, ino, mtimeMs, ctimeMs };
  if (stats.isFile()) return entry;
  if (stats.isSymbolicLink()) return { ...entry, size: 0, target: linkTarget(folder, path) };
  const kind = stats.isSocket() ? 'a socket' : stats.isFIFO() ? 'a named pipe' : 'not a regular file';
  throw cannotSend(folder, path, `it is ${kind}`);
}

/** A link that reaches a file of the folder by an absolute path, or from outside, is made relative. */
function linkTarget(folder: Folder, path: RawPath): RawPath {
  const written = folder.read(path, (location) => readlinkSync(location, 'latin1'));
  const [top, link] = [folder.locate('').toString('latin1'), folder.locate(path).toString('latin1')];
  const destination = folder.read(path, realPathIfAny) ?? resolve(dirname(link), written);
  if (leavesFolder(relative(top, destination))) {
    throw cannotSend(folder, path, `it links to ${textOf(destination)}, outside the folder`);
  }
  const target = written.replaceAll(sep, '/');
  const isPortable = !isAbsolute(written) && !leavesFolder(posix.join(posix.dirname(path), target));
  return isPortable ? target : relative(dirname(link), destination).replaceAll(sep, '/') || '.';
}

function realPathIfAny(location: Buffer): RawPath | undefined {
  try {
    return realpathSync.native(location, 'latin1');
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

const leavesFolder = (path: string): boolean => isAbsolute(path) || path.split(/[\\/]/)[0] === '..';

function cannotSend(folder: Folder, path: RawPath, why: string): UserError {
  return new UserError(`--code cannot send "${folder.display(path)}": ${why}`, {
    nextStep: 'Remove it, or list it in .kjobignore.',
  });
}
