import { accessSync, closeSync, constants, openSync, rmSync, statSync, truncateSync } from 'node:fs';
import { noteIgnored } from '../../support/debug.ts';
import { explain, UserError } from '../../support/errors.ts';
import { fileIdentity, followLinks } from '../../support/file-identity.ts';
import { isStream, replaceFile } from '../../support/replace-file.ts';

/** A path, or the descriptor of stdin. `role` completes "it is also ...". */
export type NamedFile = { file: string | number; role: string };

/** A file that a flag names for output. It is checked up front, so that a typo does not show only after hours. */
export class OutputFile {
  readonly path: string;
  readonly #flag: string;

  /** Leaves the file as it is. `others` are the files that it must not overwrite. */
  constructor(path: string, flag: string, others: readonly NamedFile[]) {
    this.path = path;
    this.#flag = flag;
    if (path === '-')
      throw new UserError(`--${flag} cannot be -, since stdout has its own use`, { nextStep: 'Name a file.' });
    try {
      checkWritable(path);
    } catch (error) {
      throw this.#cannotWrite(error, 'Name a file in a folder that exists.');
    }
    const identity = isStream(path) ? undefined : fileIdentity(path);
    const same = identity && others.find(({ file }) => fileIdentity(file) === identity);
    if (same) throw new UserError(`--${flag} ${path} is also ${same.role}`, { nextStep: 'Name another file.' });
  }

  /** If this run is killed, the file of an earlier run must not be taken for its output. */
  clear(): void {
    try {
      if (!isStream(this.path) && statSync(this.path, { throwIfNoEntry: false })) truncateSync(this.path);
    } catch (error) {
      noteIgnored(`empty ${this.path}`, error);
    }
  }

  write(data: string | Buffer): void {
    try {
      replaceFile(this.path, data);
    } catch (error) {
      throw this.#cannotWrite(error, undefined);
    }
  }

  #cannotWrite(cause: unknown, nextStep: string | undefined): UserError {
    return new UserError(`cannot write --${this.#flag} ${this.path}: ${explain(cause)}`, { nextStep, cause });
  }
}

export function outputFile(
  path: string | undefined,
  flag: string,
  others: readonly NamedFile[],
): OutputFile | undefined {
  return path === undefined ? undefined : new OutputFile(path, flag, others);
}

function checkWritable(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  // Opening and closing a named pipe would send its reader an end of file.
  if (stats?.isFIFO()) return accessSync(path, constants.W_OK);
  closeSync(openSync(path, 'a'));
  if (!stats) rmSync(followLinks(path), { force: true });
}
