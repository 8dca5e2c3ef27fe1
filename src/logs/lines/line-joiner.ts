import { NEWLINE, type LogLines } from '../../support/log-lines.ts';
import type { GapCause } from './cursor.ts';
import { PIECE_BYTES } from './inner-timestamps.ts';
import type { LineBuffer } from './line-buffer.ts';
import { PartialLine } from './partial-line.ts';
import { afterTimestamp, timeOfLine } from './timestamps.ts';

const LINE_END = Buffer.from('\n');

export type LineSink = {
  /** Whole lines, each with a timestamp. */
  lines(lines: Buffer): Promise<void> | void;
  /** One line, or what there is of it. `buffer` holds its text. */
  line(line: LogLines, buffer: LineBuffer): Promise<void>;
  /** A line with this time has begun, and will come as `line`. */
  lineBegins(time: number | undefined): Promise<void>;
  /** `nextTime` is that of the line after the gap. `received` is the line that the gap may be in. */
  gap(cause: GapCause, nextTime: number | undefined, received?: LineBuffer): Promise<void>;
  /** The time on the node. */
  now(): number;
  /** Whether the last lines arrived well after they were written. */
  readonly isBehind: boolean;
};

/** Holds a line back until its newline, and joins it with what later reads bring of it, so that no byte is repeated. */
export class LineJoiner {
  readonly #sink: LineSink;
  #partial: PartialLine | undefined;
  /** The last whole line, in case a rotation has split it and a later read brings its end again. */
  #previous: PartialLine | { line: string; receivedAt: number } | undefined;
  /** Of the line that is being read. */
  #bytesToSkip = 0;
  #isRepeatOfPrevious = false;

  /** `saved` is the unfinished last line in `--log-dir`. */
  constructor(sink: LineSink, saved?: PartialLine) {
    this.#sink = sink;
    this.#partial = saved;
  }

  /** Takes whole lines that the cursor found to be new. */
  addLines(lines: Buffer, isAfterGap: boolean): Promise<void> | void {
    if (lines.length === 0) return;
    if (this.#partial || isAfterGap) {
      const firstEnd = lines.indexOf(NEWLINE) + 1;
      return this.beginLine(lines.subarray(0, firstEnd), isAfterGap).then(() =>
        this.addLines(lines.subarray(firstEnd), false),
      );
    }
    // As Latin-1 text, since a view keeps its whole chunk alive, and a small copy 64 KiB of Node's pool.
    const line = lines.toString('latin1', lines.lastIndexOf(NEWLINE, lines.length - 2) + 1);
    this.#setPrevious({ line, receivedAt: this.#sink.now() });
    return this.#sink.lines(lines);
  }

  /** Takes the beginning of a new line, with its timestamp. `isCut`: the connection broke there. */
  async beginLine(head: Buffer, isAfterGap: boolean, { isCut = false } = {}): Promise<void> {
    const [timestamp, text] = [head.subarray(0, afterTimestamp(head)), head.subarray(afterTimestamp(head))];
    // Too little to compare, and the next read brings it again.
    if (isCut && text.length < PIECE_BYTES && (isAfterGap || this.#partial)) return;
    const repeat = isAfterGap ? this.#previousLine()?.overlapWithRest(timestamp, text) : undefined;
    const overlap = repeat ?? this.#partial?.overlapWith(timestamp, text, isAfterGap);
    const hasGap = overlap ? !overlap.isCertain : isAfterGap || this.#partial !== undefined;
    if (!overlap) {
      await this.#endAtGap();
      this.#partial = new PartialLine(timestamp);
    }
    if (hasGap)
      await this.#sink.gap('rotation', timeOfLine(head), overlap && !repeat ? this.#partial?.buffer : undefined);
    if (!overlap) await this.#sink.lineBegins(timeOfLine(head));
    this.#isRepeatOfPrevious = repeat !== undefined;
    this.#bytesToSkip = overlap?.bytes ?? 0;
    await this.extendLine(text);
  }

  /** Takes more of the line, up to and including its newline. */
  async extendLine(bytes: Buffer): Promise<void> {
    const partial = this.#partial;
    if (!partial || this.#isRepeatOfPrevious) return;
    const isComplete = bytes.at(-1) === NEWLINE;
    const skipped = Math.min(this.#bytesToSkip, bytes.length - (isComplete ? 1 : 0));
    this.#bytesToSkip -= skipped;
    if (skipped < bytes.length) partial.append(bytes.subarray(skipped), this.#sink.now());
    if (!isComplete && !partial.buffer.isFull) return;
    await this.#sink.line(partial.toLogLines(), partial.buffer);
    if (!isComplete) return partial.clear();
    this.#partial = undefined;
    this.#setPrevious(partial);
  }

  /** Passes on a last line that has no newline, and frees the temporary files. */
  async close(): Promise<void> {
    const partial = this.#partial;
    this.#partial = undefined;
    this.#setPrevious(undefined);
    if (partial?.buffer.length) await this.#sink.line(partial.toLogLines(), partial.buffer);
    partial?.buffer.release();
  }

  async #endAtGap(): Promise<void> {
    const partial = this.#partial;
    if (partial?.isWorthPrinting) {
      partial.append(LINE_END, this.#sink.now());
      await this.#sink.line(partial.toLogLines(), partial.buffer);
    }
    partial?.buffer.release();
  }

  #previousLine(): PartialLine | undefined {
    const previous = this.#previous;
    if (!previous) return undefined;
    // For a reader that is behind, a short line that looks like the end of the last one is more likely another line.
    if (this.#sink.isBehind && ('line' in previous ? previous.line : previous).length < PIECE_BYTES) return undefined;
    if (!('line' in previous)) return previous;
    const line = new PartialLine();
    const bytes = Buffer.from(previous.line, 'latin1');
    line.append(bytes.subarray(afterTimestamp(bytes)), previous.receivedAt);
    this.#setPrevious(line);
    return line;
  }

  #setPrevious(previous: PartialLine | { line: string; receivedAt: number } | undefined): void {
    if (this.#previous instanceof PartialLine) this.#previous.buffer.release();
    this.#previous = previous;
  }
}
