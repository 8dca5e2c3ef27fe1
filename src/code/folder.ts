import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import type { Host } from '../support/host.ts';
import { explainFileError } from '../support/read-file.ts';

export type CodeHost = Pick<Host, 'env' | 'platform' | 'signal'>;

/**
 * A path inside a `Folder`, with forward slashes and one character for each byte (Latin-1), since a file's name need
 * not be UTF-8. A folder's path ends in a slash, and that of the top is empty.
 */
export type RawPath = string;

export const bytesOf = (path: RawPath): Buffer => Buffer.from(path, 'latin1');
export const textOf = (path: RawPath): string => bytesOf(path).toString();
export const rawPathOf = (text: string): RawPath => Buffer.from(text).toString('latin1');

/** A local folder that the user has named. */
export class Folder {
  /** As the user wrote it. */
  readonly name: string;
  /** Absolute, with no symbolic link in it. */
  readonly realPath: string;
  readonly #prefix: RawPath;

  constructor(name: string, realPath: string) {
    this.name = name;
    this.realPath = realPath;
    this.#prefix = rawPathOf(realPath.endsWith(sep) ? realPath : realPath + sep);
  }

  /** The path for calls to the file system. */
  locate(path: RawPath): Buffer {
    return bytesOf(this.#prefix + path);
  }

  /** The path for messages. */
  display(path: RawPath): string {
    return this.name === '.' && path ? textOf(path) : `${this.name.replace(/[\\/]$/, '')}/${textOf(path)}`;
  }

  /** The way from here to a local path, if that exists. */
  pathTo(local: string): RawPath | undefined {
    if (!existsSync(local)) return undefined;
    return rawPathOf(relative(this.realPath, realpathSync.native(local)).replaceAll(sep, '/'));
  }

  subfolder(path: RawPath): Folder {
    return new Folder(this.display(path), resolve(this.realPath, textOf(path)));
  }

  /** Rethrows a file system error as a `UserError` that names the path. */
  read<T>(path: RawPath, read: (location: Buffer) => T): T {
    try {
      return read(this.locate(path));
    } catch (error) {
      throw explainFileError(error, `"${this.display(path)}"`);
    }
  }
}
