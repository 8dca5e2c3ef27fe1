import type { Clock } from '../support/clock.ts';
import { forEachLine, withoutStamps } from '../support/log-lines.ts';
import type { Cursor } from './cursor.ts';
import type { LogMetadata, SavedLog } from './log-dir.ts';

const METADATA_INTERVAL_MS = 1000;

type LogIdentity = Pick<LogMetadata, 'jobUid' | 'index' | 'startedAt'>;

/** Adds a container's new lines to its file in `--log-dir`. A disk error stops the recording, and nothing else. */
export class Recorder {
  readonly #file: SavedLog;
  readonly #cursor: Cursor;
  readonly #identity: LogIdentity;
  readonly #clock: Clock;
  readonly #onFailure: (error: unknown) => void;
  /** Bytes that the file has beyond its saved anchor, and that the cluster will therefore send again. */
  #bytesToSkip: number;
  #metadataSavedAt = -Infinity;
  #hasFailed = false;

  /** The file must have been replayed. */
  constructor(
    file: SavedLog,
    cursor: Cursor,
    identity: LogIdentity,
    clock: Clock,
    onFailure: (error: unknown) => void,
  ) {
    this.#file = file;
    this.#cursor = cursor;
    this.#identity = identity;
    this.#clock = clock;
    this.#onFailure = onFailure;
    this.#bytesToSkip = file.size - (file.metadata?.bytes ?? 0);
  }

  /** Returns the lines that the file did not have. */
  record(stampedLines: Buffer): Buffer {
    const bytes = this.#withoutRepeats(stampedLines);
    this.#write(() => {
      this.#file.append(withoutStamps({ bytes, stamped: true }));
      if (this.#clock.now() - this.#metadataSavedAt > METADATA_INTERVAL_MS) this.#saveMetadata(false);
    });
    return bytes;
  }

  /** After a gap, what comes is no longer what the file has. */
  noteGap(): void {
    this.#bytesToSkip = 0;
  }

  close(complete: boolean): void {
    this.#write(() => {
      this.#file.append(Buffer.alloc(0));
      this.#saveMetadata(complete);
    });
  }

  #withoutRepeats(bytes: Buffer): Buffer {
    if (this.#bytesToSkip <= 0) return bytes;
    let from = 0;
    forEachLine({ bytes, stamped: true }, (_, textStart, end) => {
      if (this.#bytesToSkip <= 0) return;
      this.#bytesToSkip -= end - textStart;
      from = end;
    });
    return bytes.subarray(from);
  }

  #saveMetadata(complete: boolean): void {
    if (this.#bytesToSkip > 0) return;
    this.#metadataSavedAt = this.#clock.now();
    this.#file.writeMetadata({ ...this.#identity, anchor: this.#cursor.anchor ?? null, complete });
  }

  #write(write: () => void): void {
    try {
      if (!this.#hasFailed) write();
    } catch (error) {
      this.#hasFailed = true;
      this.#onFailure(error);
    }
  }
}
