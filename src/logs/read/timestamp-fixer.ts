import { ignoreError } from '../../support/debug.ts';
import { NEWLINE } from '../../support/log-lines.ts';
import { isKubeletErrorText, KubeletError } from '../kubelet-error.ts';
import { PIECE_BYTES } from '../lines/inner-timestamps.ts';
import { countLines, withLineNumbers } from '../lines/line-numbers.ts';
import { afterTimestamp, MAX_TIMESTAMP_BYTES, timeOfLine } from '../lines/timestamps.ts';
import type { LogRange, LogSource } from './log-source.ts';

const MID_LINE = 'the output begins in the middle of a line, whose beginning is missing';
const CUT_TIMESTAMP = /^\d{4}-[\d:.TZ+-]*$/;

type Chunks = AsyncIterable<Buffer>;
export type TimestampFixerOptions = {
  /** The user's `--since-time`. */
  sinceTime: string | undefined;
  usesLineNumbers: boolean;
  warn(message: string): void;
};

/**
 * Makes a response begin with a timestamp, which the cursor needs. Some virtual kubelets send none at all, and a
 * `sinceTime` inside a long line brings the rest of that line without one.
 */
export class TimestampFixer {
  readonly #source: LogSource;
  readonly #options: TimestampFixerOptions;
  #format: 'timestamps' | 'lineNumbers' | undefined;
  #linesBeforeTail = 0;
  #hasCheckedStart = false;

  constructor(source: LogSource, options: TimestampFixerOptions) {
    this.#source = source;
    this.#options = options;
    if (options.usesLineNumbers) this.#format = 'lineNumbers';
  }

  /** If so, every read must begin where the first one did. */
  get usesLineNumbers(): boolean {
    return this.#format === 'lineNumbers';
  }

  /** `isDiscarded`: the lines are only read to find the end of the log. */
  async fix(chunks: Chunks, range: LogRange, signal: AbortSignal, { isDiscarded = false } = {}): Promise<Chunks> {
    if (this.usesLineNumbers) return withLineNumbers(chunks, this.#linesBeforeTail);
    const isResumed = range.sinceTime !== this.#options.sinceTime;
    return isResumed ? chunks : this.#fixStart(chunks, range, signal, isDiscarded);
  }

  async #fixStart(chunks: Chunks, range: LogRange, signal: AbortSignal, isDiscarded: boolean): Promise<Chunks> {
    const { head, all } = await peek(chunks);
    if (timeOfLine(head) !== undefined) {
      this.#format = 'timestamps';
      if (range.tailLines && !isDiscarded && !this.#hasCheckedStart)
        await this.#checkTail(head, range.tailLines, signal);
    } else if (head.length > 0 && !isKubeletErrorText(head) && !CUT_TIMESTAMP.test(head.toString('latin1'))) {
      this.#format ??=
        range.sinceTime !== undefined && (await this.#hasTimestamps(signal)) ? 'timestamps' : 'lineNumbers';
      if (this.usesLineNumbers) return this.#numbered(all, range, signal);
      if (range.sinceTime !== undefined) {
        if (!this.#hasCheckedStart && !isDiscarded) this.#options.warn(MID_LINE);
        this.#hasCheckedStart ||= !isDiscarded;
        const timestamp = Buffer.from(`${new Date(range.sinceTime).toISOString().slice(0, 19)}Z `);
        return prepend(timestamp, all[Symbol.asyncIterator]());
      }
    }
    return all;
  }

  /** The kubelet always gives the first record of a file a timestamp. */
  async #hasTimestamps(signal: AbortSignal): Promise<boolean> {
    const { bytes } = await this.#source.peek({ limitBytes: 100 }, signal);
    if (isKubeletErrorText(bytes)) throw new KubeletError(bytes.toString());
    return bytes.length === 0 || timeOfLine(bytes) !== undefined;
  }

  /** `tailLines` counts the pieces of a long line as lines. The piece before the first shows whether it ended a line. */
  async #checkTail(head: Buffer, tailLines: number, signal: AbortSignal): Promise<void> {
    this.#hasCheckedStart = true;
    const answer = await this.#source
      .peek({ tailLines: tailLines + 1, limitBytes: PIECE_BYTES + 128 }, signal)
      .catch(ignoreError(`check where the tail of ${this.#source.name} begins`, signal));
    if (!answer || timeOfLine(answer.bytes) === undefined) return;
    const { bytes } = answer;
    const [textStart, pieceEnd] = [afterTimestamp(head), afterTimestamp(bytes) + PIECE_BYTES];
    const isSameRecord = bytes.subarray(0, textStart).equals(head.subarray(0, textStart));
    const firstLine = head.subarray(textStart, head.indexOf(NEWLINE) + 1 || head.length).subarray(0, 32);
    if (!isSameRecord && !bytes.subarray(0, pieceEnd).includes(NEWLINE) && bytes.includes(firstLine, pieceEnd))
      this.#options.warn(MID_LINE);
  }

  /** A tail moves as the log grows, so it is turned into a line number once. */
  async #numbered(chunks: Chunks, { follow, sinceTime, tailLines }: LogRange, signal: AbortSignal): Promise<Chunks> {
    if (tailLines === undefined) return withLineNumbers(chunks, 0);
    this.#format = undefined;
    this.#linesBeforeTail = Math.max(0, (await countLines(await this.#source.open({ sinceTime }, signal))) - tailLines);
    this.#format = 'lineNumbers';
    return withLineNumbers(await this.#source.open({ follow, sinceTime }, signal), this.#linesBeforeTail);
  }
}

/** Reads enough to see a timestamp. `all` yields every chunk, these included. */
async function peek(chunks: Chunks): Promise<{ head: Buffer; all: Chunks }> {
  const iterator = chunks[Symbol.asyncIterator]();
  let head: Buffer = Buffer.alloc(0);
  while (head.length < MAX_TIMESTAMP_BYTES + 64 && !head.includes(NEWLINE) && timeOfLine(head) === undefined) {
    const next = await iterator.next();
    if (next.done) break;
    head = head.length === 0 ? next.value : Buffer.concat([head, next.value]);
  }
  return { head: Buffer.from(head.subarray(0, 256)), all: prepend(head, iterator) };
}

/** Not a generator, which would add several promises to every chunk. */
function prepend(first: Buffer, rest: AsyncIterator<Buffer>): Chunks {
  const unread = first.length > 0 ? [first] : [];
  const all: AsyncIterator<Buffer> = {
    next() {
      const value = unread.pop();
      return value ? Promise.resolve({ value }) : rest.next();
    },
    return: rest.return?.bind(rest),
  };
  return { [Symbol.asyncIterator]: () => all };
}
