import { NEWLINE } from '../../support/log-lines.ts';
import { afterTimestamp, MAX_TIMESTAMP_BYTES, TimestampReader } from './timestamps.ts';

/** containerd and Docker store a long line in pieces of this size. */
export const PIECE_BYTES = 16_384;

/** The kubelet of Kubernetes 1.24 puts a timestamp before every piece of a long line. This keeps only the first. */
export class InnerTimestampFilter {
  readonly #timestamps = new TimestampReader();
  readonly #first: number;
  /** From the start of the bytes to come. Infinity once a piece had no timestamp. */
  #nextPiece: number;

  /** `head` is the beginning of one line, which must be passed to `push` as well. */
  constructor(head: Buffer) {
    this.#first = this.#timestamps.read(head, 0);
    this.#nextPiece = afterTimestamp(head) + PIECE_BYTES;
  }

  /** Takes the line's next bytes. `rest` is their last `keepBytes` or so, to be passed again before what follows. */
  push(bytes: Buffer, keepBytes = 0): { text: Buffer; rest: Buffer } {
    let end = keepBytes === 0 ? bytes.length : Math.max(0, bytes.length - Math.max(keepBytes, MAX_TIMESTAMP_BYTES));
    const kept: Buffer[] = [];
    let from = 0;
    while (this.#nextPiece < end) {
      if (!(this.#timestamps.read(bytes, this.#nextPiece) >= this.#first)) this.#nextPiece = Infinity;
      else {
        kept.push(bytes.subarray(from, this.#nextPiece));
        from = afterTimestamp(bytes, this.#nextPiece);
        this.#nextPiece = from + PIECE_BYTES;
      }
    }
    end = Math.max(end, from);
    this.#nextPiece -= end;
    const last = bytes.subarray(from, end);
    return { text: kept.length === 0 ? last : Buffer.concat([...kept, last]), rest: bytes.subarray(end) };
  }
}

/** The same for any number of whole lines. */
export function withoutInnerTimestamps(lines: Buffer): Buffer {
  const kept: Buffer[] = [];
  let from = 0;
  for (let start = 0; start + PIECE_BYTES < lines.length;) {
    const afterShortLines = lines.lastIndexOf(NEWLINE, start + PIECE_BYTES) + 1;
    if (afterShortLines > start) {
      start = afterShortLines;
      continue;
    }
    const line = lines.subarray(start, lines.indexOf(NEWLINE, start) + 1 || lines.length);
    const { text } = new InnerTimestampFilter(line).push(line);
    if (text.length < line.length) {
      kept.push(lines.subarray(from, start), text);
      from = start + line.length;
    }
    start += line.length;
  }
  return from === 0 ? lines : Buffer.concat([...kept, lines.subarray(from)]);
}
