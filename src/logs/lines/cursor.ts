import { crc32 } from 'node:zlib';
import { NEWLINE } from '../../support/log-lines.ts';
import { isKubeletErrorText } from '../kubelet-error.ts';
import { AnchorSearch, isLineNumber, type Anchor, type LineRange } from './anchor.ts';
import { ResentFileDetector, type ResendRisk } from './resent-files.ts';
import { afterTimestamp, TimestampReader } from './timestamps.ts';

/** `sinceTime` has whole seconds, and timestamps can go backwards between stdout and stderr. */
const REWIND_MS = 2000;
/** Equal timestamps come in runs, and a timestamp recurs only within a few runs of its first. */
const RUNS = 128;
const NOTHING = Buffer.alloc(0);

/** `overlap`: this log was already delivered as that of the previous instance, whose own is therefore missing. */
export type GapCause = 'rotation' | 'overlap';

export type CursorOptions = {
  /** Where an earlier process stopped. */
  anchor?: Anchor;
  /** With `--tail` the first read can begin among lines of one timestamp, so the first ordinal may be too low. */
  startsAtTail?: boolean;
  /** The last line delivered of the container's previous instance. */
  previousInstanceAnchor?: () => Anchor | undefined;
};

/**
 * Picks, from any number of overlapping reads of one container's log, each line once. A new read starts a little
 * before the last line delivered, and lines are dropped until that one is found. If a newer line comes first, the file
 * was rotated, and lines may be missing.
 */
export class Cursor {
  readonly #timestamps: TimestampReader;
  readonly #runStamps = new Float64Array(RUNS);
  readonly #runLengths = new Uint32Array(RUNS);
  readonly #resentFiles = new ResentFileDetector();
  readonly #options: CursorOptions;
  #run = 0;
  #newest = -Infinity;
  #checksum: number | undefined;
  #search: AnchorSearch | undefined;
  #gap: GapCause | undefined;
  #isPreviousInstanceAnchor = false;
  /** Of the last line of this read that had one, with its space. */
  #lastTimestamp: string | undefined;
  /** Text without a timestamp at the end of what was read: an error from the kubelet, not output of the container. */
  unstampedText: string | undefined;

  constructor(options: CursorOptions = {}) {
    this.#options = options;
    this.#timestamps = new TimestampReader(options.anchor?.baseSeconds);
    if (options.anchor) this.#searchFor(options.anchor);
  }

  get anchor(): Anchor | undefined {
    if (this.#search || this.#checksum === undefined) return this.#search?.anchor;
    const stamp = this.#runStamps[this.#run] ?? 0;
    const ordinal = this.#runLengths.reduce(
      (sum, length, run) => sum + (this.#runStamps[run] === stamp ? length : 0),
      0,
    );
    return {
      baseSeconds: this.#timestamps.baseSeconds ?? 0,
      stamp,
      ordinal,
      checksum: this.#checksum,
      newest: this.#newest,
    };
  }

  /** How many lines this read has brought without reaching the anchor; undefined once it has, or if there is none. */
  get linesBeforeAnchor(): number | undefined {
    return this.#search?.lines;
  }

  /** Starts a new read, and returns its `sinceTime`. */
  beginRead(): string | undefined {
    const { anchor } = this;
    this.unstampedText = undefined;
    this.#lastTimestamp = undefined;
    if (!anchor) return undefined;
    this.#searchFor(anchor);
    return `${new Date(this.#timestamps.timeOf(anchor.stamp) - REWIND_MS).toISOString().slice(0, 19)}Z`;
  }

  /** After a quick restart, the request for the previous instance may have brought this log. Then skips what it did. */
  skipPreviousInstance(): void {
    const other = this.#options.previousInstanceAnchor?.();
    if (!other || this.anchor || isLineNumber(other)) return;
    this.#timestamps.baseSeconds = other.baseSeconds;
    this.#isPreviousInstanceAnchor = true;
    this.#searchFor(other);
  }

  expectResentFiles(risk: ResendRisk): void {
    this.#resentFiles.expect(risk);
  }

  /** Takes whole lines, and returns those that are new. */
  accept(lines: Buffer): Buffer {
    const parts: Buffer[] = [];
    let from = 0;
    let lastStamped = -1;
    for (let start = 0, end; start < lines.length; start = end) {
      end = lines.indexOf(NEWLINE, start) + 1 || lines.length;
      const stamp = this.#timestamps.read(lines, start);
      if (Number.isNaN(stamp)) {
        this.#rememberTimestamp(lines, lastStamped);
        parts.push(this.#delivered(lines.subarray(from, start)), this.#acceptUnstamped(lines.subarray(start, end)));
        from = end;
        continue;
      }
      lastStamped = start;
      this.unstampedText = undefined;
      if (this.#search && stamp > this.#newest) parts.push(this.abandonAnchor());
      if (!this.#search && this.#resentFiles.isRepeated(stamp, this.#newest, lines, start, end)) {
        parts.push(this.#delivered(lines.subarray(from, start)));
        this.beginRead();
      }
      this.#count(stamp);
      if (this.#search) this.#skipLine(this.#search, stamp, { lines, start, end: (from = end) });
    }
    this.#rememberTimestamp(lines, lastStamped);
    return this.#delivered(parts.length === 0 ? lines.subarray(from) : Buffer.concat([...parts, lines.subarray(from)]));
  }

  /** Judges a line by its beginning, before it is complete. */
  classify(head: Buffer): 'old' | 'next' | 'afterGap' {
    const stamp = this.#timestamps.read(head, 0);
    if (!this.#search)
      return this.#resentFiles.isRepeated(stamp, this.#newest, head, 0, head.length) ? this.#restart() : 'next';
    if (stamp <= this.#newest) return 'old';
    return this.#isPreviousInstanceAnchor ? 'next' : 'afterGap';
  }

  /** Takes a line that `classify` has judged, by its beginning and checksum. Returns any lines that come before it. */
  acceptLong(head: Buffer, checksum: number): Buffer {
    const stamp = this.#timestamps.read(head, 0);
    const before = this.#search && stamp > this.#newest ? this.abandonAnchor() : NOTHING;
    this.unstampedText = undefined;
    this.#lastTimestamp = head.toString('latin1', 0, afterTimestamp(head));
    this.#gap = undefined;
    this.#count(stamp);
    if (this.#search) this.#skipLine(this.#search, stamp, checksum);
    else this.#checksum = checksum;
    return before;
  }

  /**
   * Gives a line without a timestamp that of the line before. A server that ignores `timestamps=true` looks like one
   * that honours it if the program's first line starts with a time. Undefined for what is not the container's line.
   */
  withTimestamp(line: Buffer): Buffer | undefined {
    if (!Number.isNaN(this.#timestamps.read(line, 0))) return line;
    // At the start of a read, this is the end of a long line that began before sinceTime.
    if (this.#lastTimestamp === undefined || isKubeletErrorText(line)) return undefined;
    return Buffer.concat([Buffer.from(this.#lastTimestamp), line]);
  }

  /** Gives up on finding the anchor, and returns the lines that were held back. */
  abandonAnchor(): Buffer {
    const held = this.#search?.heldLines ?? NOTHING;
    const isExplained =
      this.#isPreviousInstanceAnchor || (this.#options.startsAtTail && this.#search?.hasSeenIdenticalLine);
    if (this.#search && !isExplained) this.#gap = 'rotation';
    this.#search = undefined;
    this.#isPreviousInstanceAnchor = false;
    return this.#delivered(held);
  }

  /** Whether lines may have been missed since the last call. */
  takeGap(): GapCause | undefined {
    const gap = this.#gap;
    this.#gap = undefined;
    return gap;
  }

  #acceptUnstamped(line: Buffer): Buffer {
    const stamped = this.withTimestamp(line);
    if (stamped) return this.accept(stamped);
    this.unstampedText = line.toString('utf8', 0, 500).trim();
    return NOTHING;
  }

  #restart(): 'old' {
    this.beginRead();
    return 'old';
  }

  #searchFor(anchor: Anchor): void {
    this.#search = new AnchorSearch(anchor);
    this.#newest = anchor.newest;
    this.#checksum = anchor.checksum;
    this.#runLengths.fill(0);
  }

  #skipLine(search: AnchorSearch, stamp: number, line: LineRange | number): void {
    const match = search.take(stamp, line);
    if (!match) return;
    if (match === 'anchor') this.#search = undefined;
    if (this.#isPreviousInstanceAnchor) this.#gap = 'overlap';
    this.#isPreviousInstanceAnchor = false;
  }

  #rememberTimestamp(lines: Buffer, start: number): void {
    if (start >= 0) this.#lastTimestamp = lines.toString('latin1', start, afterTimestamp(lines, start));
  }

  #count(stamp: number): void {
    if (stamp > this.#newest) this.#newest = stamp;
    if (stamp !== this.#runStamps[this.#run]) {
      this.#run = (this.#run + 1) % RUNS;
      this.#runStamps[this.#run] = stamp;
      this.#runLengths[this.#run] = 0;
    }
    this.#runLengths[this.#run] = (this.#runLengths[this.#run] ?? 0) + 1;
  }

  #delivered(lines: Buffer): Buffer {
    if (lines.length > 1) this.#checksum = crc32(lines.subarray(lines.lastIndexOf(NEWLINE, lines.length - 2) + 1));
    return lines;
  }
}
