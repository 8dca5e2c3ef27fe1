import { crc32 } from 'node:zlib';

/** The kubelet checks a log's size no more often than this. */
const MIN_FILE_SPAN_NS = 2.5e9;
/** Between stdout and stderr, timestamps go back by less than this. */
const MAX_DISORDER_NS = 1e9;
const MAX_REMEMBERED_JUMPS = 64;
/** A thousand small logs can be behind at once, and the node rotates those only if it is set to. */
const MAX_RECENT_LINES = { large: 100_000, small: 200 };

/** Whether the follow has been far behind, and if so, whether its log is large enough to have been rotated. */
export type ResendRisk = keyof typeof MAX_RECENT_LINES | undefined;

/**
 * When a follow falls several rotations behind, the kubelet later opens the newest file once for each, and sends it
 * again from its first line. That is the file after the jump in the timestamps, or any that has replaced it since.
 */
export class ResentFileDetector {
  /** The checksums of the lines that followed a jump, by timestamp. */
  readonly #afterJumps = new Map<number, number>();
  /** The timestamps of the last second or two, kept only while a file is likely to be sent again. */
  #recent: { since: number; current: StampSet; earlier: StampSet } | undefined;
  #maxRecentLines = 0;

  /** Without a risk, a step back in time is more likely the node's clock. */
  expect(risk: ResendRisk): void {
    if (risk) this.#maxRecentLines = MAX_RECENT_LINES[risk];
    this.#recent = risk
      ? (this.#recent ?? { since: -Infinity, current: new StampSet(), earlier: new StampSet() })
      : undefined;
  }

  /** `newest` is the newest timestamp before this line. */
  isRepeated(stamp: number, newest: number, lines: Buffer, start: number, end: number): boolean {
    if (stamp - newest > MIN_FILE_SPAN_NS) {
      this.#afterJumps.set(stamp, checksumOf(lines, start, end));
      if (this.#afterJumps.size > MAX_REMEMBERED_JUMPS)
        this.#afterJumps.delete(this.#afterJumps.keys().next().value ?? 0);
    }
    if (stamp > newest) return this.#remember(stamp);
    const isFarBack = newest - stamp > MAX_DISORDER_NS;
    // With a coarse clock, a line on stderr can have the same timestamp and text as one on stdout.
    const isPrecise = stamp % 1e6 !== 0;
    const recent = this.#recent;
    if (
      recent &&
      (isFarBack || (isPrecise && stamp < newest && (recent.current.has(stamp) || recent.earlier.has(stamp))))
    )
      return true;
    const mayBeFirst = (recent !== undefined || stamp < newest) && (isPrecise || isFarBack);
    if (mayBeFirst && this.#afterJumps.has(stamp) && this.#afterJumps.get(stamp) === checksumOf(lines, start, end))
      return true;
    return this.#remember(stamp);
  }

  #remember(stamp: number): false {
    let recent = this.#recent;
    if (!recent) return false;
    if (stamp - recent.since > MAX_DISORDER_NS || recent.current.size >= this.#maxRecentLines)
      recent = this.#recent = { since: stamp, current: new StampSet(), earlier: recent.current };
    recent.current.add(stamp);
    return false;
  }
}

/** A Set boxes each number, and an array does not. Most logs never step back in time, and so never search it. */
class StampSet {
  readonly #searchable = new Set<number>();
  readonly #added: number[] = [];

  get size(): number {
    return this.#searchable.size + this.#added.length;
  }

  add(stamp: number): void {
    if (stamp !== this.#added.at(-1)) this.#added.push(stamp);
  }

  has(stamp: number): boolean {
    for (const added of this.#added.splice(0)) this.#searchable.add(added);
    return this.#searchable.has(stamp);
  }
}

/** Of the line's beginning, which is all that is known of a long line when it must be judged. */
const checksumOf = (lines: Buffer, start: number, end: number): number =>
  crc32(lines.subarray(start, Math.min(end, start + 1024)));
