import { crc32 } from 'node:zlib';

/** The kubelet looks at a log's size no more often than this. */
const SHORTEST_FILE_NS = 2.5e9;
const MOST_REMEMBERED = 64;

/**
 * A follow that is held up through several rotations opens the newest file once for each, and sends it again from its
 * first line. That line came after a leap in time, over the files that were skipped, so such lines are remembered.
 */
export class FileStarts {
  readonly #checksums = new Map<number, number>();

  /** `newest` is the newest stamp before this line. */
  isRepeated(stamp: number, newest: number, lines: Buffer, start: number, end: number): boolean {
    if (stamp - newest > SHORTEST_FILE_NS) {
      this.#checksums.set(stamp, crc32(lines.subarray(start, end)));
      if (this.#checksums.size > MOST_REMEMBERED) this.#checksums.delete(this.#checksums.keys().next().value ?? 0);
    }
    if (stamp >= newest || !this.#checksums.has(stamp)) return false;
    // Under a coarse clock, a line of the other stream can have the same stamp and text.
    const isDistinct = stamp % 1e6 !== 0 || newest - stamp > 1e9;
    return isDistinct && this.#checksums.get(stamp) === crc32(lines.subarray(start, end));
  }
}
