import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { MAX_LINE_BYTES, NEWLINE, type LineRest, type LogLines } from '../../support/log-lines.ts';
import { readAt, writeAt } from '../../support/temp-file.ts';
import type { OnDiskError } from '../log-dir.ts';
import { readMetadata, type LogMetadata } from './metadata.ts';

const READ_BYTES = 64 * 1024;

/** One file of `--log-dir`. Every write names its offset, so two readers of one Job write the same bytes. */
export class SavedLog {
  /** Undefined where it is absent, damaged, or describes a longer file. */
  readonly metadata: LogMetadata | undefined;
  /** When it was opened; undefined where there was no file. */
  readonly size: number | undefined;
  readonly #paths: { log: string; metadata: string };
  readonly #onError: OnDiskError;
  #hasFailed = false;

  /** After a disk error, which goes to `onError`, it reads and writes nothing more. */
  constructor(paths: { log: string; metadata: string }, onError: OnDiskError) {
    this.#paths = paths;
    this.#onError = onError;
    this.size = this.#try(() => {
      const stats = fs.statSync(paths.log, { throwIfNoEntry: false });
      if (stats && !stats.isFile()) throw new Error(`${paths.log} is not a file`);
      if (stats) fs.accessSync(paths.log, fs.constants.R_OK);
      return stats?.size;
    });
    const metadata = this.size === undefined ? undefined : readMetadata(paths.metadata);
    this.metadata = metadata && metadata.bytes <= (this.size ?? 0) ? metadata : undefined;
  }

  get hasFailed(): boolean {
    return this.#hasFailed;
  }

  /** Yields a range of the file as lines, each with the offset of its end. Only the last can lack its newline. */
  async *lines(from: number, to: number): AsyncGenerator<{ lines: LogLines; end: number }> {
    for (let start = from, end; start < to; start = end) {
      const bytes = this.#read(start, Math.min(to, start + MAX_LINE_BYTES));
      if (!bytes) return;
      const wholeBytes = start + bytes.length === to ? bytes.length : bytes.lastIndexOf(NEWLINE) + 1;
      const rest = wholeBytes === 0 ? this.#restOfLine(start + bytes.length, to) : undefined;
      end = start + (rest ? bytes.length + rest.length : wholeBytes);
      yield { lines: { bytes: rest ? bytes : bytes.subarray(0, wholeBytes), stamped: false, rest }, end };
      // Writing to a file never yields to the event loop, which Ctrl-C and the watches need.
      if (end < to) await setImmediate();
    }
  }

  *chunks(from: number, to: number): Generator<Buffer, void> {
    for (let at = from, bytes; at < to && (bytes = this.#read(at, Math.min(to, at + READ_BYTES))); at += READ_BYTES)
      yield bytes;
  }

  /** The offset after the last newline. */
  endOfWholeLines(): number {
    for (let to = this.size ?? 0; to > 0; to -= READ_BYTES) {
      const from = Math.max(0, to - READ_BYTES);
      const found = this.#read(from, to)?.lastIndexOf(NEWLINE) ?? -1;
      if (found >= 0) return from + found + 1;
    }
    return 0;
  }

  write(bytes: Buffer, position: number): void {
    this.#try(() => {
      if (position === 0) fs.mkdirSync(dirname(this.#paths.log), { recursive: true });
      this.#withFile(fs.constants.O_WRONLY | fs.constants.O_CREAT, (file) => writeAt(file, bytes, position));
    });
  }

  truncate(size: number): void {
    this.#try(() => fs.truncateSync(this.#paths.log, size));
  }

  writeMetadata(metadata: LogMetadata): void {
    const temporaryPath = `${this.#paths.metadata}.${Math.random().toString(36).slice(2)}`;
    this.#try(() => {
      fs.mkdirSync(dirname(temporaryPath), { recursive: true });
      try {
        fs.writeFileSync(temporaryPath, JSON.stringify(metadata));
        fs.renameSync(temporaryPath, this.#paths.metadata);
      } catch (error) {
        fs.rmSync(temporaryPath, { force: true });
        throw error;
      }
    });
  }

  #restOfLine(start: number, to: number): LineRest {
    let [length, hasNewline] = [0, false];
    for (const bytes of this.chunks(start, to)) {
      hasNewline = bytes.includes(NEWLINE);
      length += hasNewline ? bytes.indexOf(NEWLINE) + 1 : bytes.length;
      if (hasNewline) break;
    }
    return { length, hasNewline, chunks: (from = 0) => this.chunks(start + from, start + length) };
  }

  #read(from: number, to: number): Buffer | undefined {
    return this.#try(() => this.#withFile(fs.constants.O_RDONLY, (file) => readAt(file, from, to - from)));
  }

  #withFile<T>(flags: number, use: (descriptor: number) => T): T {
    const descriptor = fs.openSync(this.#paths.log, flags);
    try {
      return use(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  #try<T>(work: () => T): T | undefined {
    try {
      return this.#hasFailed ? undefined : work();
    } catch (error) {
      this.#hasFailed = true;
      this.#onError(error);
      return undefined;
    }
  }
}
