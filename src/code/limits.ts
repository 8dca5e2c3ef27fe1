import { UserError } from '../support/errors.ts';
import { formatBytes, formatCount, listed } from '../support/text.ts';
import type { Folder, RawPath } from './folder.ts';

export const MAX_ARCHIVE_BYTES = 8 * 2 ** 20;
/** Gigabytes of zeros would fit the archive, and take a minute to compress. */
export const MAX_UNPACKED_BYTES = 256 * 2 ** 20;
/** Of files and folders. */
export const MAX_ENTRIES = 100_000;

const LEAVE_OUT = 'List what the Job does not need in .kjobignore, and keep data on a volume for --mount.';
const MAX_NAMED = 3;

type Sized = { path: RawPath; size: number };

export function tooLarge(folder: Folder, files: readonly Sized[], limit: 'compressed' | 'unpacked'): UserError {
  const max = formatBytes(limit === 'compressed' ? MAX_ARCHIVE_BYTES : MAX_UNPACKED_BYTES);
  const largest = (noun: string, items: readonly Sized[]): string[] =>
    items.length > 0 ? [`largest ${noun}: ${named(folder, items, formatBytes)}`] : [];
  const parts = [...largest('folders', topFolders(files)), ...largest('files', files)];
  return new UserError(`--code "${folder.name}" is over the limit of ${max} ${limit}; ${parts.join('; ')}`, {
    nextStep: LEAVE_OUT,
  });
}

/** `paths` are those that were found before the limit was reached. */
export function tooManyFiles(folder: Folder, paths: readonly RawPath[]): UserError {
  const folders = topFolders(paths.map((path) => ({ path, size: 1 })));
  const where = folders.length > 0 ? `; so far: ${named(folder, folders, formatCount)}` : '';
  return new UserError(
    `--code "${folder.name}" holds more than ${formatCount(MAX_ENTRIES)} files and folders${where}`,
    {
      nextStep: LEAVE_OUT,
    },
  );
}

function topFolders(files: readonly Sized[]): Sized[] {
  const sizes = new Map<RawPath, number>();
  for (const { path, size } of files) {
    const top = path.slice(0, path.indexOf('/') + 1);
    if (top) sizes.set(top, (sizes.get(top) ?? 0) + size);
  }
  return [...sizes].map(([path, size]) => ({ path, size }));
}

function named(folder: Folder, items: readonly Sized[], format: (size: number) => string): string {
  const largest = items.toSorted((a, b) => b.size - a.size).slice(0, MAX_NAMED);
  return listed(largest.map(({ path, size }) => `${folder.display(path)} (${format(size)})`));
}
