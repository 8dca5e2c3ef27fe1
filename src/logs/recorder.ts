import { explain } from '../support/errors.ts';
import { forEachLine, withoutStamps } from '../support/log-lines.ts';
import type { Cursor } from './cursor.ts';
import type { Note, SavedLog } from './log-dir.ts';

type Owner = Pick<Note, 'jobUid' | 'index' | 'startedAt'>;

/** Adds a container's new lines to its file in `--log-dir`. A failing disk costs the file, never the run. */
export class Recorder {
  readonly #file: SavedLog;
  readonly #cursor: Cursor;
  readonly #owner: Owner;
  readonly #onFailure: (message: string) => void;
  /** Bytes that the file has beyond its note's anchor, and that the cluster will therefore send again. */
  #repeated: number;
  #hasFailed = false;

  /** The file must have been replayed. */
  constructor(file: SavedLog, cursor: Cursor, owner: Owner, onFailure: (message: string) => void) {
    this.#file = file;
    this.#cursor = cursor;
    this.#owner = owner;
    this.#onFailure = onFailure;
    this.#repeated = file.size - (file.note?.bytes ?? 0);
  }

  /** Returns the lines that the file did not have. */
  record(stampedLines: Buffer): Buffer {
    const bytes = this.#withoutRepeats(stampedLines);
    this.#write(() => {
      this.#file.append(withoutStamps({ bytes, stamped: true }));
      if (this.#file.isNoteDue) this.#note(false);
    });
    return bytes;
  }

  /** After a gap, what comes is no longer what the file has. */
  noteGap(): void {
    this.#repeated = 0;
  }

  close(complete: boolean): void {
    this.#write(() => {
      this.#file.append(Buffer.alloc(0));
      this.#note(complete);
    });
  }

  #withoutRepeats(bytes: Buffer): Buffer {
    if (this.#repeated <= 0) return bytes;
    let from = 0;
    forEachLine({ bytes, stamped: true }, (_, textStart, end) => {
      if (this.#repeated <= 0) return;
      this.#repeated -= end - textStart;
      from = end;
    });
    return bytes.subarray(from);
  }

  #note(complete: boolean): void {
    if (this.#repeated <= 0) this.#file.writeNote({ ...this.#owner, anchor: this.#cursor.anchor ?? null, complete });
  }

  #write(write: () => void): void {
    try {
      if (!this.#hasFailed) write();
    } catch (error) {
      this.#hasFailed = true;
      this.#onFailure(explain(error));
    }
  }
}
