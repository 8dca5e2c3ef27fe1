import { crc32 } from 'node:zlib';

/** The kubelet checks a log's size no more often than this. */
const MIN_FILE_SPAN_NS = 2.5e9;
const MAX_REMEMBERED_LINES = 64;

/**
 * When a follow falls several rotations behind, the kubelet opens the newest file once for each rotation, and sends it
 * again from its first line. That line follows a jump in the timestamps, so lines after a jump are remembered.
 */
export class ResentFileDetector {
  readonly #checksums = new Map<number, number>();

  /** `newest` is the newest timestamp before this line. */
  isRepeated(stamp: number, newest: number, lines: Buffer, start: number, end: number): boolean {
    if (stamp - newest > MIN_FILE_SPAN_NS) {
      this.#checksums.set(stamp, crc32(lines.subarray(start, end)));
      if (this.#checksums.size > MAX_REMEMBERED_LINES) this.#checksums.delete(this.#checksums.keys().next().value ?? 0);
    }
    if (stamp >= newest || !this.#checksums.has(stamp)) return false;
    // With a coarse clock, a line on stderr can have the same timestamp and text as one on stdout.
    const isDistinct = stamp % 1e6 !== 0 || newest - stamp > 1e9;
    return isDistinct && this.#checksums.get(stamp) === crc32(lines.subarray(start, end));
  }
}
