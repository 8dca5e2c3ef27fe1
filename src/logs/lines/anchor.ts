import { crc32 } from 'node:zlib';

/** Lines are held only in case the file was rotated, and then few of them are as old as the anchor. */
const MAX_HELD_BYTES = 1024 * 1024;

/** The last line delivered: its timestamp, its ordinal among lines with that timestamp, and its checksum. A stored format. */
export type Anchor = { baseSeconds: number; stamp: number; ordinal: number; checksum: number; newest: number };

/** In a log without timestamps, line numbers stand in for them, as nanoseconds since 1970. */
export const isLineNumber = (anchor: Anchor): boolean => anchor.baseSeconds === 0;

export type LineRange = { lines: Buffer; start: number; end: number };

/** `identical`: it has another ordinal, but may still be the anchor if a rotation has split the lines of one timestamp. */
export type AnchorMatch = 'anchor' | 'identical' | undefined;

/** Looks for the anchor among the first lines of a read, and holds back those that may turn out to be new. */
export class AnchorSearch {
  readonly anchor: Anchor;
  #lines = 0;
  #equalStamps = 0;
  #held: LineRange[] = [];
  #heldBytes = 0;
  #hasSeenIdenticalLine = false;

  constructor(anchor: Anchor) {
    this.anchor = anchor;
  }

  get lines(): number {
    return this.#lines;
  }

  get hasSeenIdenticalLine(): boolean {
    return this.#hasSeenIdenticalLine;
  }

  get heldLines(): Buffer {
    return Buffer.concat(this.#held.map(bytesOf));
  }

  /** A line that is too long to hold is given by its checksum. */
  take(stamp: number, line: LineRange | number): AnchorMatch {
    const { anchor } = this;
    this.#lines++;
    if (stamp === anchor.stamp) this.#equalStamps++;
    if (stamp === anchor.stamp && (typeof line === 'number' ? line : crc32(bytesOf(line))) === anchor.checksum) {
      this.#hasSeenIdenticalLine = true;
      this.#held = [];
      this.#heldBytes = 0;
      return this.#equalStamps === anchor.ordinal ? 'anchor' : 'identical';
    }
    if (typeof line !== 'number') this.#hold(line);
    return undefined;
  }

  #hold(line: LineRange): void {
    const last = this.#held.at(-1);
    if ((this.#heldBytes += line.end - line.start) > MAX_HELD_BYTES) this.#held = [line];
    else if (last?.lines === line.lines && last.end === line.start) last.end = line.end;
    else this.#held.push(line);
  }
}

const bytesOf = ({ lines, start, end }: LineRange): Buffer => lines.subarray(start, end);
