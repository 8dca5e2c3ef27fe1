import { timeOf } from '../../objects/kubernetes.ts';
import { NEWLINE, withoutStamps, type LogLines } from '../../support/log-lines.ts';
import type { GapCause } from '../lines/cursor.ts';
import { PIECE_BYTES } from '../lines/inner-timestamps.ts';
import type { LineBuffer } from '../lines/line-buffer.ts';
import type { LineSink } from '../lines/line-joiner.ts';
import { timeOfLine } from '../lines/timestamps.ts';
import type { SkipVerdict } from '../rotation/file-history.ts';
import { startsSuspiciouslyLate } from '../rotation/late-start.ts';
import type { SkipDetector } from '../rotation/skip-detector.ts';
import type { LogOutput } from './log-output.ts';
import type { LogSource } from './log-source.ts';
import type { TimestampFixer } from './timestamp-fixer.ts';

const GAP_MESSAGES = {
  certain: 'lines are missing here: the node rotated the log faster than it could be read',
  possible: 'lines may be missing here: the node rotated the log while kjob was behind',
  inLongLine: 'part of the last line may be missing: the node rotated the log while kjob was behind',
  rotation: 'lines may be missing here: the node rotated the log while it was not being read',
  overlap:
    'the log from before the restart is missing: the container restarted too quickly, and the lines above are from after it',
};

/** Writes new lines to the output, with a warning wherever lines between them may be missing. */
export class LogWriter implements LineSink {
  readonly #source: LogSource;
  readonly #output: LogOutput;
  readonly #skips: SkipDetector;
  readonly #timestamps: Pick<TimestampFixer, 'usesLineNumbers'>;
  #bytes = 0;
  #firstTime: number | undefined;
  #endsInLongLine = false;
  /** A gap has just been judged, so the jump in time across it needs no second warning. */
  #isAfterGap = false;

  constructor(source: LogSource, output: LogOutput, skips: SkipDetector, timestamps: TimestampFixer) {
    this.#source = source;
    this.#output = output;
    this.#skips = skips;
    this.#timestamps = timestamps;
  }

  get bytes(): number {
    return this.#bytes;
  }

  get isBehind(): boolean {
    return this.#skips.isBehind;
  }

  now(): number {
    return this.#skips.now();
  }

  lines(lines: Buffer): Promise<void> | void {
    if (lines.length === 0) return;
    const lastTime = timeOfLine(lines, lines.lastIndexOf(NEWLINE, lines.length - 2) + 1) ?? 0;
    return this.#skips.canHideFile(lastTime)
      ? this.#writeAroundJumps(lines)
      : this.#write({ bytes: lines, stamped: true }, lastTime);
  }

  async lineBegins(time: number | undefined): Promise<void> {
    if (time === undefined || this.#timestamps.usesLineNumbers) return;
    if (this.#skips.canHideFile(time)) await this.#checkJump(time);
    this.#skips.noteLines(0, time);
  }

  async line(line: LogLines, buffer: LineBuffer): Promise<void> {
    const time = line.stamped ? timeOfLine(line.bytes) : undefined;
    buffer.retain();
    await this.#write(line, time, buffer.length, () => buffer.release());
    this.#endsInLongLine = buffer.length >= PIECE_BYTES;
    if (this.#endsInLongLine && !this.#timestamps.usesLineNumbers) await this.#skips.noteLongLine(buffer);
  }

  async gap(cause: GapCause, nextTime: number | undefined, received?: LineBuffer): Promise<void> {
    if (received) this.#skips.markReceived(received);
    const canCheck = cause === 'rotation' && nextTime !== undefined && !this.#timestamps.usesLineNumbers;
    const verdict = canCheck ? await this.#skips.checkLaterFile(nextTime) : 'possible';
    this.#isAfterGap = true;
    if (verdict) this.#output.gap(GAP_MESSAGES[verdict === 'certain' ? verdict : cause]);
  }

  /** No later line shows a jump after the last one. `isFileEmpty`: the node has rotated the log since. */
  async checkEnd({ isFileEmpty }: { isFileEmpty: boolean }): Promise<void> {
    if (isFileEmpty || this.#endsInLongLine) await this.#checkJump(Infinity);
  }

  /** Warns where the log seems to have been rotated before the read that brought its first line. */
  checkBeginning(openedAt: number): void {
    const [startedAt, firstTime] = [timeOf(this.#source.instance.startedAt), this.#firstTime];
    if (startedAt === undefined || firstTime === undefined || firstTime >= openedAt) return;
    if (!startsSuspiciouslyLate({ startedAt, firstTime, lastTime: this.#skips.newestTime, bytes: this.#bytes })) return;
    this.#output.gap(
      `earlier lines may be missing, and the first may be incomplete: the log begins only at ${new Date(firstTime).toISOString()}, as if the node had rotated it`,
    );
  }

  async #writeAroundJumps(lines: Buffer): Promise<void> {
    let from = 0;
    let newest = this.#skips.newestTime;
    for (let start = 0; start < lines.length; start = lines.indexOf(NEWLINE, start) + 1 || lines.length) {
      const time = timeOfLine(lines, start) ?? newest;
      if (time - newest > 1000 && this.#skips.canHideFile(time)) {
        if (start > from) await this.#write({ bytes: lines.subarray(from, start), stamped: true }, newest);
        await this.#checkJump(time);
        from = start;
      }
      newest = Math.max(newest, time);
    }
    await this.#write({ bytes: lines.subarray(from), stamped: true }, newest);
  }

  async #checkJump(time: number): Promise<void> {
    const verdict: SkipVerdict = this.#isAfterGap ? undefined : await this.#skips.checkJump(time);
    if (verdict) this.#output.gap(GAP_MESSAGES[time === Infinity && this.#endsInLongLine ? 'inLongLine' : verdict]);
  }

  #write(
    lines: LogLines,
    time: number | undefined,
    size = lines.bytes.length,
    onWritten?: () => void,
  ): Promise<void> | void {
    const { usesLineNumbers } = this.#timestamps;
    this.#bytes += size;
    this.#endsInLongLine = this.#isAfterGap = false;
    if (time !== undefined && !usesLineNumbers) {
      this.#firstTime ??= timeOfLine(lines.bytes);
      this.#skips.noteLines(size, time);
    }
    const output = usesLineNumbers ? { ...lines, bytes: withoutStamps(lines), stamped: false } : lines;
    const written = this.#output.write(output, onWritten);
    if (!written) return;
    this.#skips.noteBlocked(true);
    return written.finally(() => this.#skips.noteBlocked(false));
  }
}
