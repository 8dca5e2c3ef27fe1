import { timeOf } from '../objects/kubernetes.ts';
import type { Cursor, GapCause } from './cursor.ts';
import type { LogSource } from './log-source.ts';
import { SkippedFileDetector, startsSuspiciouslyLate } from './rotation.ts';

const GAP_MESSAGES: Record<GapCause | 'skippedFile', string> = {
  skippedFile: 'lines may be missing here: the node rotated the log twice while the reader was behind',
  rotation: 'lines may be missing here: the node rotated the log while it was not being read',
  overlap:
    'the log from before the restart is missing: the container restarted too quickly, and the lines above are from after it',
};

/** Where the lines of one container instance go, with the warnings about them. */
export type LogOutput = {
  /** Resolves once the logs that come before this one are printed. */
  ready: Promise<unknown>;
  write(stampedLines: Buffer): Promise<void> | void;
  preview(text: Buffer): void;
  /** `isTransient`: the cluster may still have the lines, but could not be reached. */
  gap(message: string, isTransient?: boolean): void;
  /** Reads have been failing for a while, though the API server answers other calls. */
  retrying(cause: string): void;
  access(readable: boolean): void;
};

/** Writes new lines to the output, after a warning where lines before them may be missing. */
export class Delivery {
  readonly #source: LogSource;
  readonly #cursor: Cursor;
  readonly #output: LogOutput;
  readonly #skippedFiles = new SkippedFileDetector();

  constructor(source: LogSource, cursor: Cursor, output: LogOutput) {
    this.#source = source;
    this.#cursor = cursor;
    this.#output = output;
  }

  get bytes(): number {
    return this.#skippedFiles.bytes;
  }

  send(lines: Buffer): Promise<void> | void {
    const { cluster } = this.#source;
    const gap = this.#cursor.takeGap();
    if (gap) this.#output.gap(GAP_MESSAGES[gap]);
    if (lines.length === 0) return;
    if (this.#skippedFiles.mayHaveSkippedAFile(lines.length, this.#cursor.newestTime) && !gap)
      this.#output.gap(GAP_MESSAGES.skippedFile);
    const since = cluster.now();
    return Promise.resolve(this.#output.write(lines)).then(() => this.#skippedFiles.noteWait(since, cluster.now()));
  }

  /** Warns where the log seems to have been rotated before it was first opened. */
  checkBeginning(openedAt: number): void {
    const startedAt = timeOf(this.#source.instance.startedAt);
    const { firstTime, newestTime: lastTime } = this.#cursor;
    if (startedAt === undefined || firstTime === undefined || firstTime >= openedAt) return;
    if (!startsSuspiciouslyLate({ startedAt, firstTime, lastTime, bytes: this.bytes })) return;
    const from = new Date(firstTime).toISOString();
    this.#output.gap(`earlier lines may be missing: the log begins only at ${from}, as if the node had rotated it`);
  }
}
