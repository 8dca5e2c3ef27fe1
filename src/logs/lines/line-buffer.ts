import { noteIgnored } from '../../support/debug.ts';
import { MAX_LINE_BYTES, NEWLINE } from '../../support/log-lines.ts';
import { TempFile } from '../../support/temp-file.ts';
import { findBytes } from './find-bytes.ts';

const MAX_FILE_BYTES = 1024 * 1024 * 1024;
/** Applies where no temporary file can be written. */
const MAX_MEMORY_BYTES = 4 * 1024 * 1024;
const READ_BYTES = 64 * 1024;

/** The bytes of one line: in memory while it is short, then in a temporary file. */
export class LineBuffer {
  #file: TempFile | undefined;
  #fileBytes = 0;
  #memory: Buffer[] = [];
  #memoryBytes = 0;
  #hasFailed = false;
  #users = 1;

  get length(): number {
    return this.#fileBytes + this.#memoryBytes;
  }

  get hasNewline(): boolean {
    return this.length > 0 && this.read(this.length - 1, this.length)[0] === NEWLINE;
  }

  get isFull(): boolean {
    return this.#memoryBytes > MAX_MEMORY_BYTES || this.#fileBytes > MAX_FILE_BYTES;
  }

  append(bytes: Buffer): void {
    this.#memory.push(bytes);
    this.#memoryBytes += bytes.length;
    if (this.#hasFailed || this.length <= MAX_LINE_BYTES) return;
    try {
      this.#file ??= new TempFile();
      for (let first; (first = this.#memory[0]); this.#memory.shift()) {
        this.#file.write(first, this.#fileBytes);
        this.#fileBytes += first.length;
        this.#memoryBytes -= first.length;
      }
    } catch (error) {
      noteIgnored('keep a long line in a temporary file', error);
      this.#hasFailed = true;
    }
  }

  read(from: number, to: number): Buffer {
    const inFile = Math.min(to, this.#fileBytes) - from;
    const head = inFile > 0 ? this.#file?.read(from, inFile) : undefined;
    if (head && to <= this.#fileBytes) return head;
    if (this.#memory.length !== 1) this.#memory = [Buffer.concat(this.#memory)];
    const tail = this.#memory[0]?.subarray(Math.max(0, from - this.#fileBytes), to - this.#fileBytes);
    return Buffer.concat([head, tail].filter((part) => part !== undefined));
  }

  *chunks(from: number): Generator<Buffer, void> {
    for (let at = from; at < this.length; at += READ_BYTES) yield this.read(at, Math.min(this.length, at + READ_BYTES));
  }

  /** The offsets at which the bytes occur. */
  *find(bytes: Buffer, from = 0): Generator<number, void> {
    for (const offset of findBytes(bytes, this.chunks(from))) yield from + offset;
  }

  /** Keeps the file open until one more `release`. */
  retain(): void {
    this.#users++;
  }

  release(): void {
    if (--this.#users === 0) this.#file?.close();
  }
}
