import type { Clock } from '../../support/clock.ts';
import { containerBytes, forEachLine, NEWLINE, withoutStamps, type LogLines } from '../../support/log-lines.ts';
import type { Cursor } from '../lines/cursor.ts';
import type { LogMetadata, SavedGap } from './metadata.ts';
import type { SavedLog } from './saved-log.ts';

const METADATA_INTERVAL_MS = 1000;
const MAX_GAPS = 1000;

export type RecorderOptions = {
  identity: Pick<LogMetadata, 'jobUid' | 'index' | 'startedAt'>;
  /** The metadata that the cursor resumes from, if any. */
  resumed: LogMetadata | undefined;
  /** How much of the file has been printed. */
  replayedBytes: number;
  cursor: Cursor;
  clock: Clock;
};

/** Adds a container's new lines to its file in `--log-dir`. */
export class Recorder {
  readonly #file: SavedLog;
  readonly #options: RecorderOptions;
  readonly #gaps: SavedGap[];
  #size: number;
  #wholeLineBytes: number;
  /** Bytes that the file has beyond its saved anchor, and that the cluster will therefore send again. */
  #bytesToSkip: number;
  #metadataSavedAt = -Infinity;

  constructor(file: SavedLog, options: RecorderOptions) {
    this.#file = file;
    this.#options = options;
    this.#gaps = [...(options.resumed?.gaps ?? [])];
    this.#size = this.#wholeLineBytes = options.replayedBytes;
    this.#bytesToSkip = options.replayedBytes - (options.resumed?.bytes ?? 0);
  }

  /** Returns the lines that the file did not have. */
  record(received: LogLines): LogLines {
    const lines = this.#bytesToSkip > 0 ? this.#withoutRepeats(received) : received;
    if (this.#file.hasFailed || lines.bytes.length === 0) return lines;
    for (const bytes of containerBytes(lines)) {
      this.#file.write(bytes, this.#size);
      this.#size += bytes.length;
      if (bytes.at(-1) === NEWLINE) this.#wholeLineBytes = this.#size;
    }
    return lines;
  }

  /** Call it only when every line up to the cursor's anchor has been recorded. */
  checkpoint(): void {
    if (this.#options.clock.now() - this.#metadataSavedAt > METADATA_INTERVAL_MS) this.#saveMetadata(false);
  }

  noteGap(message: string): void {
    // After a gap, what comes is no longer what the file has.
    this.#bytesToSkip = 0;
    const isKnown = this.#gaps.some((gap) => gap.bytes === this.#size && gap.message === message);
    if (!isKnown && this.#gaps.length < MAX_GAPS) this.#gaps.push({ bytes: this.#size, message });
    this.#metadataSavedAt = -Infinity;
  }

  close(complete: boolean): void {
    this.#file.write(Buffer.alloc(0), this.#size);
    // A line that was being written when kjob was killed may not have come again.
    if (complete && this.#size < (this.#file.size ?? 0)) this.#file.truncate(this.#size);
    this.#saveMetadata(complete);
  }

  #withoutRepeats(lines: LogLines): LogLines {
    if (lines.rest) {
      this.#bytesToSkip -= withoutStamps(lines).length + lines.rest.length;
      return { bytes: Buffer.alloc(0), stamped: false };
    }
    let from = 0;
    forEachLine(lines, (_, textStart, end) => {
      if (this.#bytesToSkip <= 0) return;
      this.#bytesToSkip -= end - textStart;
      from = end;
    });
    return { bytes: lines.bytes.subarray(from), stamped: lines.stamped };
  }

  #saveMetadata(complete: boolean): void {
    if (this.#bytesToSkip > 0) return;
    const { identity, cursor, clock } = this.#options;
    this.#metadataSavedAt = clock.now();
    const bytes = complete ? this.#size : this.#wholeLineBytes;
    const gaps = this.#gaps.length > 0 ? this.#gaps : undefined;
    this.#file.writeMetadata({ version: 1, bytes, ...identity, anchor: cursor.anchor ?? null, complete, gaps });
  }
}
