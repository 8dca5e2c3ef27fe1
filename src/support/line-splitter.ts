import { NEWLINE } from './log-lines.ts';

const NOTHING = Buffer.alloc(0);

/** Buffers chunks and returns complete lines. A long line is concatenated once, not for every chunk. */
export class LineSplitter {
  #pieces: Buffer[] = [];
  #restBytes = 0;

  /** The lines that this chunk completes. */
  push(chunk: Buffer): Buffer {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    this.#restBytes = end === 0 ? this.#restBytes + chunk.length : chunk.length - end;
    if (end === 0) {
      if (chunk.length > 0) this.#pieces.push(chunk);
      return NOTHING;
    }
    const head = chunk.subarray(0, end);
    const lines = this.#pieces.length > 0 ? Buffer.concat([...this.#pieces, head]) : head;
    // A copy, since a view would keep the whole chunk alive.
    this.#pieces = end < chunk.length ? [Buffer.from(chunk.subarray(end))] : [];
    return lines;
  }

  /** What came after the last newline. */
  rest(): Buffer {
    return Buffer.concat(this.#pieces);
  }

  get restBytes(): number {
    return this.#restBytes;
  }

  /** Returns `rest`, and starts afresh. */
  takeRest(): Buffer {
    const rest = this.rest();
    this.#pieces = [];
    this.#restBytes = 0;
    return rest;
  }

  /** The last chunk of the incomplete line, and whether it is also the first. */
  latestPiece(): { bytes: Buffer; isFirst: boolean } | undefined {
    const bytes = this.#pieces.at(-1);
    return bytes && { bytes, isFirst: this.#pieces.length === 1 };
  }
}
