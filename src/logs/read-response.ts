import type { Clock } from '../support/clock.ts';
import { LineSplitter } from '../support/line-splitter.ts';
import type { Cursor } from './cursor.ts';
import type { LogOutput } from './delivery.ts';
import { withoutInnerTimestamps } from './inner-timestamps.ts';

/** A read that took this long may have been ended by a proxy's time limit rather than by the log's end. */
const SUSPECT_READ_MS = 2500;

/** What one response brought, where it ended without a network error. */
export type ReadResult = {
  /** A last line without its newline. A proxy may have cut it. */
  partialLine: Buffer;
  /** The kubelet's error text, where the response ended in that. */
  kubeletError: string | undefined;
  hasNewLines: boolean;
  /** How many lines came without the anchor among them; undefined where it was found, or there is none. */
  linesBeforeAnchor: number | undefined;
  durationMs: number;
};

export async function readResponse(
  chunks: AsyncIterable<Buffer>,
  cursor: Cursor,
  output: Pick<LogOutput, 'write' | 'preview'>,
  clock: Clock,
): Promise<ReadResult> {
  const splitter = new LineSplitter();
  const startedAt = clock.now();
  let hasNewLines = false;
  // Not async: an async function would keep its copy of the lines alive for as long as a slow reader takes.
  const writeLines = (chunk: Buffer): Promise<void> | void => {
    const lines = cursor.accept(withoutInnerTimestamps(splitter.push(chunk)));
    hasNewLines ||= lines.length > 0;
    return output.write(lines);
  };
  for await (const chunk of chunks) {
    await writeLines(chunk);
    const piece = cursor.linesBeforeAnchor === undefined ? splitter.latestPiece() : undefined;
    if (piece && !piece.isFirst) output.preview(piece.bytes);
    else if (piece && cursor.isStamped(piece.bytes)) output.preview(piece.bytes.subarray(piece.bytes.indexOf(' ') + 1));
  }
  const rest = withoutInnerTimestamps(splitter.rest());
  const isLine = cursor.isStamped(rest);
  return {
    partialLine: isLine ? rest : Buffer.alloc(0),
    kubeletError: rest.length === 0 ? cursor.unstampedText : isLine ? undefined : rest.toString('utf8', 0, 500),
    hasNewLines,
    linesBeforeAnchor: cursor.linesBeforeAnchor,
    durationMs: clock.now() - startedAt,
  };
}

/** A proxy can end a response early without an error, so anything odd about a last read must show again in another. */
export function isConclusive(result: ReadResult, previous: ReadResult | undefined, hasEnded: boolean): boolean {
  const { partialLine, hasNewLines, linesBeforeAnchor, durationMs } = result;
  const isSamePartialLine = partialLine.length === previous?.partialLine.length;
  if (!hasNewLines && isSamePartialLine && linesBeforeAnchor === previous.linesBeforeAnchor) return true;
  if (linesBeforeAnchor) return false;
  if (!hasEnded) return true;
  return (partialLine.length === 0 || isSamePartialLine) && !(hasNewLines && durationMs > SUSPECT_READ_MS);
}
