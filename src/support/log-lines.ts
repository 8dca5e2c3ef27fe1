export const NEWLINE = 0x0a;
const SPACE = 0x20;

/** Complete log lines of one container. Only the log's last line can lack a newline. */
export type LogLines = {
  bytes: Buffer;
  /** Whether each line starts with the kubelet's timestamp and a space. Lines from `--log-dir` do not. */
  stamped: boolean;
};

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

/** The bytes that the container wrote, without the kubelet's timestamps. */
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

const MIN_TIMESTAMP_LENGTH = '2006-01-02T15:04:05Z'.length;

function afterTimestamp(bytes: Buffer, start: number, end: number): number {
  let at = start + MIN_TIMESTAMP_LENGTH;
  while (at < end && bytes[at] !== SPACE) at++;
  return Math.min(at + 1, end);
}
