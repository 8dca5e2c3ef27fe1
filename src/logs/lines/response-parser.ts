import { crc32 } from 'node:zlib';
import { LineSplitter } from '../../support/line-splitter.ts';
import { MAX_LINE_BYTES, NEWLINE } from '../../support/log-lines.ts';
import { MAX_ERROR_BYTES, splitTrailingError } from '../kubelet-error.ts';
import type { Cursor } from './cursor.ts';
import { InnerTimestampFilter, withoutInnerTimestamps } from './inner-timestamps.ts';
import type { LineJoiner, LineSink } from './line-joiner.ts';
import { afterTimestamp, MAX_TIMESTAMP_BYTES, timeOfLine } from './timestamps.ts';

/** What one response brought. */
export type ParseResult = {
  hasNewLines: boolean;
  /** The length of a last line without its newline. A proxy may have cut it. */
  unfinishedBytes: number;
  /** Whether that line comes after all that was read before. */
  isUnfinishedNew: boolean;
  /** How many lines came without the anchor among them; undefined where it was found, or there is none. */
  linesBeforeAnchor: number | undefined;
  /** The kubelet's error text, where the response ended in that. */
  kubeletError: string | undefined;
};

/** A line that is passed on as it arrives. `head` is undefined for the end of one that began before `sinceTime`. */
type LongLine = {
  head: Buffer | undefined;
  isNew: boolean;
  filter: InnerTimestampFilter;
  /** Its last bytes, which may turn out to be an error of the kubelet or an inner timestamp. */
  heldBack: Buffer;
  checksum: number;
  length: number;
};

/** Turns the chunks of one response into the lines that the cursor finds to be new, in bounded memory. */
export class ResponseParser {
  readonly #cursor: Cursor;
  readonly #joiner: LineJoiner;
  readonly #sink: LineSink;
  readonly #splitter = new LineSplitter();
  #long: LongLine | undefined;
  #hasNewLines = false;

  constructor(cursor: Cursor, joiner: LineJoiner, sink: LineSink) {
    this.#cursor = cursor;
    this.#joiner = joiner;
    this.#sink = sink;
  }

  /** How much has come since the last newline. */
  get unfinishedBytes(): number {
    return this.#long ? this.#long.length + this.#long.heldBack.length : this.#splitter.restBytes;
  }

  /** Not async: an async function would keep its copy of the lines alive for as long as a slow reader takes. */
  push(chunk: Buffer): Promise<void> | void {
    if (this.#long) return this.#pushToLong(this.#long, chunk);
    const written = this.#acceptLines(this.#splitter.push(chunk));
    if (this.#splitter.restBytes <= MAX_LINE_BYTES) return written;
    return Promise.resolve(written).then(() => this.#beginLong(this.#splitter.takeRest(), 'more'));
  }

  /** The end of a new line that has no newline yet. `chunk` is the last one pushed. */
  preview(chunk: Buffer): Buffer | undefined {
    if (this.#long) return this.#long.isNew ? chunk : undefined;
    const piece = this.#cursor.linesBeforeAnchor === undefined ? this.#splitter.latestPiece() : undefined;
    if (!piece?.isFirst) return piece?.bytes;
    return timeOfLine(piece.bytes) === undefined ? undefined : piece.bytes.subarray(afterTimestamp(piece.bytes));
  }

  /** Hands a last line without a newline to the joiner. `isCut`: the response ended in an error. */
  async end({ isCut }: { isCut: boolean }): Promise<ParseResult> {
    const { text, error } = splitTrailingError(this.#long?.heldBack ?? this.#splitter.takeRest());
    const isLine = this.#long !== undefined || timeOfLine(text) !== undefined;
    if (this.#long) await this.#extendLong(this.#long, text, 0);
    else if (isLine) await this.#beginLong(text, isCut ? 'cut' : 'end');
    const otherText = text.length > 0 ? text.toString('utf8', 0, MAX_ERROR_BYTES) : this.#cursor.unstampedText;
    return {
      hasNewLines: this.#hasNewLines,
      unfinishedBytes: this.#long?.length ?? 0,
      isUnfinishedNew: this.#long?.isNew ?? false,
      linesBeforeAnchor: this.#cursor.linesBeforeAnchor,
      kubeletError: error ?? (isLine ? undefined : otherText),
    };
  }

  #acceptLines(whole: Buffer): Promise<void> | void {
    const lines = this.#cursor.accept(withoutInnerTimestamps(whole));
    const gap = this.#cursor.takeGap();
    this.#hasNewLines ||= lines.length > 0;
    if (gap !== 'overlap') return this.#joiner.addLines(lines, gap === 'rotation');
    return this.#sink.gap(gap, undefined).then(() => this.#joiner.addLines(lines, false));
  }

  async #beginLong(received: Buffer, next: 'more' | 'end' | 'cut'): Promise<void> {
    const bytes = this.#cursor.withTimestamp(received);
    const position = bytes ? this.#cursor.classify(bytes) : 'old';
    const filter = new InnerTimestampFilter(bytes ?? received);
    const { text, rest: heldBack } = filter.push(bytes ?? received, next === 'more' ? MAX_ERROR_BYTES : 0);
    const head = bytes && Buffer.from(bytes.subarray(0, MAX_TIMESTAMP_BYTES));
    this.#long = { head, isNew: position !== 'old', filter, heldBack, checksum: crc32(text), length: text.length };
    if (position !== 'old') await this.#joiner.beginLine(text, position === 'afterGap', { isCut: next === 'cut' });
  }

  async #pushToLong(long: LongLine, chunk: Buffer): Promise<void> {
    const end = chunk.indexOf(NEWLINE) + 1;
    const bytes = Buffer.concat([long.heldBack, end > 0 ? chunk.subarray(0, end) : chunk]);
    if (end === 0) return this.#extendLong(long, bytes, MAX_ERROR_BYTES);
    const { text } = long.filter.push(bytes);
    this.#long = undefined;
    if (long.head) await this.#sink.lines(this.#cursor.acceptLong(long.head, crc32(text, long.checksum)));
    if (long.isNew) await this.#joiner.extendLine(text);
    this.#hasNewLines ||= long.isNew;
    await this.push(chunk.subarray(end));
  }

  async #extendLong(long: LongLine, bytes: Buffer, keepBytes: number): Promise<void> {
    const { text, rest } = long.filter.push(bytes, keepBytes);
    long.heldBack = rest;
    if (text.length === 0) return;
    long.checksum = crc32(text, long.checksum);
    long.length += text.length;
    if (long.isNew) await this.#joiner.extendLine(text);
  }
}
