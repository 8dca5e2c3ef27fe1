import { crc32 } from 'node:zlib';
import { NEWLINE } from '../support/log-lines.ts';
import { FileStarts } from './file-starts.ts';
import { StampReader } from './stamps.ts';

/** `sinceTime` has whole seconds, and stamps go backwards between stdout and stderr. */
const REWIND_MS = 2000;
/** Lines are held only in case the file was rotated, and then few of them are as old as the anchor. */
const MOST_HELD_BYTES = 1024 * 1024;
/** Equal stamps come in runs, and a stamp recurs only within a few runs of its first. */
const RUNS = 128;

/** The last line delivered: its stamp, its ordinal among lines of that stamp, and its checksum. Kept by `--log-dir`. */
export type Anchor = { baseSeconds: number; stamp: number; ordinal: number; checksum: number; newest: number };

/** `overlap`: this log had been delivered in the place of another, which is therefore missing. */
export type Gap = 'rotation' | 'overlap';

type Stretch = { lines: Buffer; start: number; end: number };
type Replay = {
  anchor: Anchor;
  equalStamps: number;
  held: Stretch[];
  heldBytes: number;
  lines: number;
  hasPassedTwin: boolean;
};

/**
 * Picks, from any number of overlapping reads of one container's log, each line once. A new read starts a little
 * before the last line delivered, and all is dropped until that line has passed. If a newer line comes first, the file
 * was rotated, and lines may be missing.
 */
export class Cursor {
  readonly #stamps: StampReader;
  readonly #runStamps = new Float64Array(RUNS);
  readonly #runLengths = new Uint32Array(RUNS);
  readonly #fileStarts = new FileStarts();
  #run = 0;
  #newest = -Infinity;
  #checksum: number | undefined;
  #replay: Replay | undefined;
  #gap: Gap | undefined;
  #isBorrowed = false;
  /** The first read began among lines of one stamp, so the first ordinal may be too low. */
  beganMidway = false;
  /** Of the first line delivered, in milliseconds of the epoch. */
  firstTime: number | undefined;
  /** Text without a timestamp at the end of what was read: the kubelet's words, not the container's. */
  strayText: string | undefined;

  constructor(saved?: Anchor) {
    this.#stamps = new StampReader(saved?.baseSeconds);
    if (saved) this.#replayUpTo(saved);
  }

  get anchor(): Anchor | undefined {
    if (this.#replay || this.#checksum === undefined) return this.#replay?.anchor;
    const stamp = this.#runStamps[this.#run] ?? 0;
    const ordinal = this.#runLengths.reduce(
      (sum, length, run) => sum + (this.#runStamps[run] === stamp ? length : 0),
      0,
    );
    return {
      baseSeconds: this.#stamps.baseSeconds ?? 0,
      stamp,
      ordinal,
      checksum: this.#checksum,
      newest: this.#newest,
    };
  }

  get newestTime(): number {
    return this.#stamps.timeOf(this.#newest);
  }

  /** How many lines this read has brought without reaching the anchor; undefined once it has, or if there is none. */
  get linesBeforeAnchor(): number | undefined {
    return this.#replay?.lines;
  }

  /** Starts a new read, and returns its `sinceTime`. */
  begin(): string | undefined {
    const { anchor } = this;
    this.strayText = undefined;
    if (!anchor) return undefined;
    this.#replayUpTo(anchor);
    return `${new Date(this.#stamps.timeOf(anchor.stamp) - REWIND_MS).toISOString().slice(0, 19)}Z`;
  }

  /** Drops all up to another log's last line, should this turn out to be the same log. */
  skipIfSameAs(other: Anchor): void {
    if (this.anchor) return;
    this.#stamps.baseSeconds = other.baseSeconds;
    this.#isBorrowed = true;
    this.#replayUpTo(other);
  }

  /** Takes whole lines, and returns those that are new. */
  accept(lines: Buffer): Buffer {
    const parts: Buffer[] = [];
    let from = 0;
    for (let start = 0, end; start < lines.length; start = end) {
      end = lines.indexOf(NEWLINE, start) + 1 || lines.length;
      const stamp = this.#stamps.read(lines, start);
      if (Number.isNaN(stamp)) {
        // At the start of a read, this is also the end of a long line that began before sinceTime.
        this.strayText = lines.toString('utf8', start, Math.min(end, start + 500)).trim();
        parts.push(lines.subarray(from, start));
        from = end;
        continue;
      }
      this.strayText = undefined;
      if (this.#replay && stamp > this.#newest) parts.push(this.concludeRotated());
      if (!this.#replay && this.#fileStarts.isRepeated(stamp, this.#newest, lines, start, end)) {
        parts.push(this.#delivered(lines.subarray(from, start)));
        this.begin();
      }
      this.#count(stamp);
      if (this.#replay) this.#passBy(this.#replay, stamp, { lines, start, end: (from = end) });
      else this.firstTime ??= this.#stamps.timeOf(stamp);
    }
    return this.#delivered(parts.length === 0 ? lines.subarray(from) : Buffer.concat([...parts, lines.subarray(from)]));
  }

  isStamped(line: Buffer): boolean {
    return !Number.isNaN(this.#stamps.read(line, 0));
  }

  /** Gives up on finding the anchor, and returns the lines that were held back. */
  concludeRotated(): Buffer {
    const held = Buffer.concat((this.#replay?.held ?? []).map(bytesOf));
    const isExplained = this.#isBorrowed || (this.beganMidway && this.#replay?.hasPassedTwin);
    if (this.#replay && !isExplained) this.#gap = 'rotation';
    this.#replay = undefined;
    this.#isBorrowed = false;
    return this.#delivered(held);
  }

  /** Whether lines may have been missed since the last call. */
  takeGap(): Gap | undefined {
    const gap = this.#gap;
    this.#gap = undefined;
    return gap;
  }

  #replayUpTo(anchor: Anchor): void {
    this.#replay = { anchor, equalStamps: 0, held: [], heldBytes: 0, lines: 0, hasPassedTwin: false };
    this.#newest = anchor.newest;
    this.#checksum = anchor.checksum;
    this.#runLengths.fill(0);
  }

  #passBy(replay: Replay, stamp: number, line: Stretch): void {
    const { anchor } = replay;
    replay.lines++;
    if (stamp === anchor.stamp) replay.equalStamps++;
    if (stamp === anchor.stamp && crc32(bytesOf(line)) === anchor.checksum) {
      // With another ordinal it may still be the anchor, among lines of one stamp that a rotation has parted.
      if (replay.equalStamps === anchor.ordinal) this.#replay = undefined;
      if (this.#isBorrowed) this.#gap = 'overlap';
      this.#isBorrowed = false;
      replay.hasPassedTwin = true;
      replay.held = [];
      replay.heldBytes = 0;
      return;
    }
    const last = replay.held.at(-1);
    if ((replay.heldBytes += line.end - line.start) > MOST_HELD_BYTES) replay.held = [line];
    else if (last?.lines === line.lines && last.end === line.start) last.end = line.end;
    else replay.held.push(line);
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

const bytesOf = ({ lines, start, end }: Stretch): Buffer => lines.subarray(start, end);
