import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { noteIgnored } from './debug.ts';
import { followLinks } from './file-identity.ts';

/** These name a descriptor that is already open, though it may lead to a regular file. */
const DESCRIPTOR_PATH = /^\/(dev\/(stdout$|stderr$|fd\/)|proc\/[^/]+\/fd\/)/;
/** A writable file cannot always be replaced: its folder may be read-only, or it may be mounted, or another user's. */
const CANNOT_REPLACE = ['EACCES', 'EPERM', 'EROFS', 'EBUSY', 'EXDEV', 'EINVAL'];

/** Whether the path is a pipe, a device or an open descriptor. */
export function isStream(path: string): boolean {
  return DESCRIPTOR_PATH.test(path) || fs.statSync(path, { throwIfNoEntry: false })?.isFile() === false;
}

/** Writes a file so that a failure leaves no part of the data in it. Links to it, its mode and its owner stay. */
export function replaceFile(path: string, data: string | Buffer): void {
  if (isStream(path)) return fs.appendFileSync(descriptorOfFile(path) ?? path, data);
  const target = followLinks(path);
  const old = fs.statSync(target, { throwIfNoEntry: false });
  if (old && old.nlink > 1) return writeInPlace(target, data);
  try {
    writeAndRename(target, data, old);
  } catch (error) {
    if (!CANNOT_REPLACE.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    noteIgnored(`replace ${target}`, error);
    writeInPlace(target, data);
  }
}

/** Opened anew, a redirected stdout has an offset of its own, and later output would overwrite the data. */
function descriptorOfFile(path: string): number | undefined {
  const number = { '/dev/stdout': '1', '/dev/stderr': '2' }[path] ?? /^\/dev\/fd\/(\d+)$/.exec(path)?.[1];
  return number !== undefined && fs.statSync(path).isFile() ? Number(number) : undefined;
}

function writeAndRename(target: string, data: string | Buffer, old: fs.Stats | undefined): void {
  const temporary = join(dirname(target), `.kjob-${randomBytes(6).toString('hex')}`);
  try {
    fs.writeFileSync(temporary, data, { flag: 'wx', mode: old ? 0o600 : 0o666, flush: true });
    if (old) {
      fs.chownSync(temporary, old.uid, old.gid);
      fs.chmodSync(temporary, old.mode);
    }
    fs.renameSync(temporary, target);
  } finally {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
  }
}

function writeInPlace(target: string, data: string | Buffer): void {
  try {
    fs.writeFileSync(target, data);
  } catch (error) {
    if (fs.existsSync(target)) fs.truncateSync(target);
    throw error;
  }
}
