import { fstatSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { noteIgnored } from './debug.ts';

/** Equal for two names of one file, through symbolic and hard links, even if it does not exist yet. */
export function fileIdentity(file: string | number): string | undefined {
  try {
    if (typeof file === 'string' && !statSync(file, { throwIfNoEntry: false })) return followLinks(file);
    const { dev, ino } =
      typeof file === 'string' ? statSync(file, { bigint: true }) : fstatSync(file, { bigint: true });
    return `${dev}:${ino}`;
  } catch (error) {
    return noteIgnored(`stat ${file}`, error);
  }
}

/** Like `realpath`, but the file at the end of the links need not exist. */
export function followLinks(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  const folder = realpathSync.native(dirname(path));
  if (!lstatSync(path, { throwIfNoEntry: false })) return join(folder, basename(path));
  const target = readlinkSync(path);
  return followLinks(isAbsolute(target) ? target : folder + sep + target);
}
