import type { LogLines } from '../../support/log-lines.ts';
import { PartialLine } from '../lines/partial-line.ts';
import type { SavedLog } from './saved-log.ts';

export type ReplayOutput = { write(lines: LogLines): Promise<void> | void; gap(message: string): void };

/** Prints a saved log up to `end`, with the warnings that were given when it was saved. Resolves to the bytes printed. */
export async function replay(file: SavedLog, end: number, output: ReplayOutput, signal: AbortSignal): Promise<number> {
  let printed = 0;
  for (const { bytes, message } of [...(file.metadata?.gaps ?? []), { bytes: end, message: undefined }]) {
    for await (const range of file.lines(printed, Math.min(bytes, end))) {
      signal.throwIfAborted();
      await output.write(range.lines);
      printed = range.end;
    }
    if (message !== undefined) output.gap(message);
  }
  return printed;
}

/** Prints a log that the cluster no longer has, and says so if it may not be whole. */
export async function replayAll(file: SavedLog, output: ReplayOutput, signal: AbortSignal): Promise<void> {
  await replay(file, file.size ?? 0, output, signal);
  if (file.hasFailed) output.gap('lines are missing: the saved log cannot be read');
  else if (!file.metadata) output.gap('the saved log may be incomplete: its metadata is absent or does not match it');
  else if (!file.metadata.complete)
    output.gap('the last lines may be missing: the log was not saved to its end, and the cluster no longer has it');
}

/** Loads the file's last line, which starts at `from` and has no newline, so that the cluster's log can continue it. */
export function loadPartialLine(file: SavedLog, from: number): PartialLine | undefined {
  if (from >= (file.size ?? 0)) return undefined;
  const line = new PartialLine();
  for (const bytes of file.chunks(from, file.size ?? 0)) {
    // Without room for it, it is read from the cluster again.
    if (line.buffer.isFull) return void line.buffer.release();
    line.append(bytes, Infinity);
  }
  return line;
}
