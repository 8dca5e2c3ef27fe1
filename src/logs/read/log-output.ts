import type { LogLines } from '../../support/log-lines.ts';

/** Where the lines of one container instance go, with the warnings about them. */
export type LogOutput = {
  /** Resolves once the logs that come before this one are printed. */
  ready: Promise<unknown>;
  /**
   * Returns a promise to wait for if the reader is behind. It resolves early on an abort, so that all that was received
   * is still written. `onWritten` is called once `lines.rest` is no longer needed.
   */
  write(lines: LogLines, onWritten?: () => void): Promise<void> | void;
  /** All lines up to the cursor's anchor have been written. */
  checkpoint(): void;
  preview(text: Buffer): void;
  /** Lines are lost for good, or may be. */
  gap(message: string): void;
  /** The rest of the log could not be read. `isTransient`: the cluster may still have it. */
  giveUp(message: string, isTransient: boolean): void;
  /** Reads have been failing for a while, though the API server answers other calls. */
  retrying(cause: string): void;
  access(readable: boolean): void;
};
