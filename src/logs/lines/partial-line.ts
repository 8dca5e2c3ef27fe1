import { MAX_LINE_BYTES, NEWLINE, type LogLines } from '../../support/log-lines.ts';
import { PIECE_BYTES } from './inner-timestamps.ts';
import { LineBuffer } from './line-buffer.ts';
import { timeOfLine } from './timestamps.ts';

const HEAD_BYTES = 1024;
/** Fewer equal bytes than this can be chance. */
const MIN_OVERLAP_BYTES = 32;

/** How many bytes at the start of a line are known already. Text that repeats itself gives no certain answer. */
export type Overlap = { bytes: number; isCertain: boolean };

/** What has been received of one line, over any number of reads. */
export class PartialLine {
  #buffer = new LineBuffer();
  /** With its space. Undefined for a line from `--log-dir`. */
  #timestamp: Buffer | undefined;
  #head = Buffer.alloc(0);
  /** Bytes before the buffer, which were passed on because it was full. */
  #passedBytes = 0;
  #receivedAt = Infinity;
  /** Where in the line a rotated file was found to begin, so that every read of that file is joined the same way. */
  #fileStart: { timestamp: string; offset: number } | undefined;

  constructor(timestamp?: Buffer) {
    this.#timestamp = timestamp && Buffer.from(timestamp);
  }

  get buffer(): LineBuffer {
    return this.#buffer;
  }

  get length(): number {
    return this.#passedBytes + this.#buffer.length;
  }

  /** A short line without a newline is nearly always one that a broken connection has cut. */
  get isWorthPrinting(): boolean {
    return this.length >= PIECE_BYTES || !this.#timestamp;
  }

  /** `receivedAt` is on the node's clock. */
  append(bytes: Buffer, receivedAt: number): void {
    if (this.#head.length < HEAD_BYTES)
      this.#head = Buffer.concat([this.#head, bytes.subarray(0, HEAD_BYTES - this.#head.length)]);
    this.#buffer.append(bytes);
    this.#receivedAt = receivedAt;
  }

  /** Compares it with the first new line of a later read, which is this line again, a later part of it, or neither. */
  overlapWith(timestamp: Buffer, text: Buffer, isAfterGap: boolean): Overlap | undefined {
    const length = Math.min(text.length, this.#head.length);
    if (!(this.#timestamp?.equals(timestamp) ?? true) || text.compare(this.#head, 0, length, 0, length) !== 0)
      return this.overlapWithRest(timestamp, text);
    const isIdentified = this.#timestamp && /\.\d{3}\d*[1-9]/.test(this.#timestamp.toString('latin1'));
    this.#timestamp = Buffer.from(timestamp);
    return { bytes: this.length, isCertain: !isAfterGap || Boolean(isIdentified) };
  }

  /** A rotation can split a line. The new file then begins with the rest of it, under a later timestamp. */
  overlapWithRest(timestamp: Buffer, text: Buffer): Overlap | undefined {
    if (this.#fileStart?.timestamp === timestamp.toString())
      return { bytes: this.length - this.#fileStart.offset, isCertain: true };
    const overlap = this.#findOverlap(timestamp, text);
    if (overlap) this.#fileStart = { timestamp: timestamp.toString(), offset: this.length - overlap.bytes };
    return overlap;
  }

  /** The line so far, for the output. */
  toLogLines(): LogLines {
    const buffer = this.#buffer;
    const head = buffer.read(0, Math.min(buffer.length, MAX_LINE_BYTES));
    const length = buffer.length - head.length;
    const chunks = (from = 0): Iterable<Buffer> => buffer.chunks(head.length + from);
    return {
      bytes: this.#timestamp ? Buffer.concat([this.#timestamp, head]) : head,
      stamped: this.#timestamp !== undefined,
      rest: length > 0 ? { length, hasNewline: buffer.hasNewline, chunks } : undefined,
      isContinuation: this.#passedBytes > 0,
    };
  }

  /** Empties the buffer, once its bytes have been passed on. */
  clear(): void {
    this.#passedBytes += this.#buffer.length;
    this.#buffer.release();
    this.#buffer = new LineBuffer();
  }

  #findOverlap(timestamp: Buffer, text: Buffer): Overlap | undefined {
    const buffer = this.#buffer;
    if ((timeOfLine(timestamp) ?? 0) > this.#receivedAt) return undefined;
    const isComplete = buffer.hasNewline;
    if (!isComplete && this.length < PIECE_BYTES) return undefined;
    const start = text.subarray(0, PIECE_BYTES);
    const sample = start.at(-1) === NEWLINE ? start.subarray(0, -1) : start;
    const [first, second] = buffer.find(sample);
    const isCertain = second === undefined && sample.length >= HEAD_BYTES;
    // A line that is whole can only be followed by a proper part of itself, up to its newline.
    if (isComplete && sample.length < start.length) {
      const isSuffix =
        start.length < buffer.length && buffer.read(buffer.length - start.length, buffer.length).equals(start);
      return isSuffix ? { bytes: start.length, isCertain } : undefined;
    }
    const found = first === 0 ? second : first;
    if (found !== undefined) return { bytes: buffer.length - found, isCertain };
    return isComplete ? undefined : this.#overlapAtEnd(sample);
  }

  #overlapAtEnd(sample: Buffer): Overlap | undefined {
    const end = this.#buffer.read(Math.max(0, this.#buffer.length - sample.length), this.#buffer.length);
    for (let bytes = end.length; bytes >= MIN_OVERLAP_BYTES; bytes--)
      if (sample.compare(end, end.length - bytes, end.length, 0, bytes) === 0) return { bytes, isCertain: false };
    return undefined;
  }
}
