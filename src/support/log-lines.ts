export const NEWLINE = 0x0a;
const SPACE = 0x20;

/** Lines up to this long are handled in memory. */
export const MAX_LINE_BYTES = 256 * 1024;

/** Whole lines of one container, or one line that has no newline yet. */
export type LogLines = {
  bytes: Buffer;
  /** Whether each line starts with the kubelet's timestamp and a space. Lines from `--log-dir` do not. */
  stamped: boolean;
  /** For one line that is too long for memory: `bytes` is its beginning, and this is the rest. */
  rest?: LineRest;
  /** This continues the container's last line, which was too long to hold back until its newline. */
  isContinuation?: boolean;
};

/** The part of a line that is in a file. It can be read until the sink's promise for it settles. */
export type LineRest = { length: number; hasNewline: boolean; chunks(from?: number): Iterable<Buffer> };

export const endsInNewline = ({ bytes, rest }: LogLines): boolean => rest?.hasNewline ?? bytes.at(-1) === NEWLINE;

/** Calls `visit` with three offsets for each line: its start, the end of its timestamp, and its end. */
export function forEachLine(
  { bytes, stamped }: LogLines,
  visit: (start: number, textStart: number, end: number) => void,
): void {
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    visit(start, stamped ? afterTimestamp(bytes, start, end) : start, end);
    start = end;
  }
}

/** The same as `withoutStamps`, followed by `rest`. */
export function* containerBytes(lines: LogLines): Generator<Buffer, void> {
  yield withoutStamps(lines);
  yield* lines.rest?.chunks() ?? [];
}

/** The bytes that the container wrote, without the kubelet's timestamps. */
export function withoutStamps(lines: Pick<LogLines, 'bytes' | 'stamped'>): Buffer {
  if (!lines.stamped) return lines.bytes;
  const copy = Buffer.from(lines.bytes);
  let length = 0;
  forEachLine(lines, (_, textStart, end) => {
    copy.copyWithin(length, textStart, end);
    length += end - textStart;
  });
  return copy.subarray(0, length);
}

const MIN_TIMESTAMP_LENGTH = '2006-01-02T15:04:05Z'.length;

function afterTimestamp(bytes: Buffer, start: number, end: number): number {
  let at = start + MIN_TIMESTAMP_LENGTH;
  while (at < end && bytes[at] !== SPACE) at++;
  return Math.min(at + 1, end);
}
