import { accessSync, closeSync, constants, lstatSync, openSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { explain, UserError } from '../../support/errors.ts';

/** A file that a flag names for output. It is checked up front, so that a typo does not show only after hours. */
export class OutputFile {
  readonly #path: string;
  readonly #flag: string;

  constructor(path: string, flag: string) {
    this.#path = path;
    this.#flag = flag;
    if (path === '-')
      throw new UserError(`--${flag} cannot be -, since stdout has its own use`, { nextStep: 'Name a file.' });
    this.#try(() => {
      // Opening and closing a named pipe would send its reader an end of file.
      if (statSync(path, { throwIfNoEntry: false })?.isFIFO()) return accessSync(path, constants.W_OK);
      const existed = lstatSync(path, { throwIfNoEntry: false });
      closeSync(openSync(path, 'a'));
      if (!existed) rmSync(path, { force: true });
      // If this run is killed, the file of an earlier run must not be taken for its output.
      else if (statSync(path).isFile()) writeFileSync(path, '');
    });
  }

  write(data: string | Buffer): void {
    this.#try(() => writeFileSync(this.#path, data));
  }

  #try(action: () => void): void {
    try {
      action();
    } catch (error) {
      throw new UserError(`cannot write --${this.#flag} ${this.#path}: ${explain(error)}`, {
        nextStep: 'Name a file in a folder that exists.',
      });
    }
  }
}

export const outputFile = (path: string | undefined, flag: string): OutputFile | undefined =>
  path === undefined ? undefined : new OutputFile(path, flag);
