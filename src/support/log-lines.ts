export const NEWLINE = 0x0a;
const SPACE = 0x20;

/** Whole lines of one container. Only the very last line of a log can lack its newline. */
export type LogLines = {
  bytes: Buffer;
  /** Whether each line starts with the kubelet's timestamp and a space. Lines from `--log-dir` do not. */
  stamped: boolean;
};

/** Calls `visit` with each line's start, the start of its text after any timestamp, and its end after any newline. */
export function forEachLine(
  { bytes, stamped }: LogLines,
  visit: (start: number, textStart: number, end: number) => void,
): void {
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    visit(start, stamped ? afterStamp(bytes, start, end) : start, end);
    start = end;
  }
}

/** The container's own bytes. */
export function withoutStamps(lines: LogLines): Buffer {
  if (!lines.stamped) return lines.bytes;
  const copy = Buffer.from(lines.bytes);
  let length = 0;
  forEachLine(lines, (_, textStart, end) => {
    copy.copyWithin(length, textStart, end);
    length += end - textStart;
  });
  return copy.subarray(0, length);
}

const SHORTEST_STAMP = '2006-01-02T15:04:05Z'.length;

function afterStamp(bytes: Buffer, start: number, end: number): number {
  let at = start + SHORTEST_STAMP;
  while (at < end && bytes[at] !== SPACE) at++;
  return Math.min(at + 1, end);
}
