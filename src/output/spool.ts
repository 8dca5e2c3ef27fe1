import { noteIgnored } from '../support/debug.ts';
import { TempFile } from '../support/temp-file.ts';

export const MAX_SPOOL_BYTES = 1024 * 1024 * 1024;
const READ_BYTES = 64 * 1024;

/** A first-in, first-out queue of bytes in a temporary file, which is used as a ring buffer. */
export class Spool {
  readonly #capacity: number;
  #file: TempFile | undefined;
  #start = 0;
  #size = 0;
  #hasFailed = false;

  constructor(capacity = MAX_SPOOL_BYTES) {
    this.#capacity = capacity;
  }

  get size(): number {
    return this.#size;
  }

  /** Returns false, and keeps nothing, if the spool or the disk is full or no file can be created. */
  push(bytes: Buffer): boolean {
    if (this.#hasFailed || this.#size + bytes.length > this.#capacity) return false;
    const end = (this.#start + this.#size) % this.#capacity;
    try {
      this.#file ??= new TempFile();
      this.#file.write(bytes.subarray(0, this.#capacity - end), end);
      this.#file.write(bytes.subarray(this.#capacity - end), 0);
    } catch (error) {
      noteIgnored('spool the output to a temporary file', error);
      this.#hasFailed = true;
      if (this.#size === 0) this.#closeFile();
      return false;
    }
    this.#size += bytes.length;
    return true;
  }

  /** Removes and returns the oldest bytes. */
  shift(): Buffer | undefined {
    if (!this.#file || this.#size === 0) return undefined;
    const bytes = this.#file.read(this.#start, Math.min(READ_BYTES, this.#size, this.#capacity - this.#start));
    this.#start = (this.#start + bytes.length) % this.#capacity;
    this.#size -= bytes.length;
    if (this.#size === 0) this.clear();
    return bytes;
  }

  /** Closing the file frees its space, so a disk that was full is then worth another try. */
  clear(): void {
    this.#closeFile();
    this.#size = 0;
    this.#hasFailed = false;
  }

  #closeFile(): void {
    this.#file?.close();
    this.#file = undefined;
    this.#start = 0;
  }
}
