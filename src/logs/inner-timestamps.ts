import { NEWLINE } from '../support/log-lines.ts';
import { TimestampReader } from './timestamps.ts';

/** containerd and Docker store a long line in pieces of this size. */
const PIECE_BYTES = 16_384;

/** The kubelet of Kubernetes 1.24 puts a timestamp before every piece of a long line. This keeps only the first. */
export function withoutInnerTimestamps(lines: Buffer): Buffer {
  const kept: Buffer[] = [];
  let from = 0;
  for (let start = 0; start + PIECE_BYTES < lines.length;) {
    const afterShortLines = lines.lastIndexOf(NEWLINE, start + PIECE_BYTES) + 1;
    if (afterShortLines > start) {
      start = afterShortLines;
      continue;
    }
    const end = lines.indexOf(NEWLINE, start) + 1 || lines.length;
    const stamps = new TimestampReader();
    const first = stamps.read(lines, start);
    for (
      let at = afterStamp(lines, start) + PIECE_BYTES;
      at < end && stamps.read(lines, at) >= first;
      at = from + PIECE_BYTES
    ) {
      kept.push(lines.subarray(from, at));
      from = afterStamp(lines, at);
    }
    start = end;
  }
  return from === 0 ? lines : Buffer.concat([...kept, lines.subarray(from)]);
}

const afterStamp = (lines: Buffer, stampStart: number): number => lines.indexOf(' ', stampStart) + 1;
