import { crc32 } from 'node:zlib';
import type { LogRelay } from '../objects/parent-details.ts';
import { forEachLine, type LogLines } from '../support/log-lines.ts';

/** The checksums of the lines of one version of the log. `firstReader` began that version. */
type Printed = { checksums: number[]; firstReader: object };
/** One container. `quote` has the lines that it may be about to repeat, and how many more lines that can take. */
type Reader = {
  printed?: Printed;
  position: number;
  quote?: { checksums: number[]; linesLeft: number };
  isLastDropped?: boolean;
};

/** Remembering this many lines takes about 40 MB. Later ones are printed again. */
const MAX_LINES = 5_000_000;
/** Ray quotes ten lines, after four of its own. */
const QUOTED_LINES = 10;
const QUOTABLE_LINES = 20;

/**
 * For containers that each relay one log from its start. Drops the lines that another of them has printed at the same
 * position. Two may run at once, and the older may end with an error of its own, so a line's number is not enough.
 */
export class RepeatedLines {
  readonly #relay: LogRelay;
  readonly #readers = new WeakMap<object, Reader>();
  #latest: Printed | undefined;

  constructor(relay: LogRelay) {
    this.#relay = relay;
  }

  /** The lines that are new. `container` is the same object for all lines of one container. */
  filter(container: object, lines: LogLines): LogLines | undefined {
    const reader = this.#readers.get(container) ?? { position: 0 };
    this.#readers.set(container, reader);
    if (lines.isContinuation) return reader.isLastDropped ? undefined : lines;
    const kept: Buffer[] = [];
    forEachLine(lines, (start, textStart, end) => {
      reader.isLastDropped = this.#isRepeated(reader, lines.bytes.subarray(textStart, end));
      if (!reader.isLastDropped) kept.push(lines.bytes.subarray(start, end));
    });
    return kept.length > 0 ? { ...lines, bytes: Buffer.concat(kept) } : undefined;
  }

  #isRepeated(reader: Reader, line: Buffer): boolean {
    if (line.includes(this.#relay.startsAfter)) {
      if (!this.#latest || this.#latest.firstReader === reader) this.#latest = { checksums: [], firstReader: reader };
      reader.printed = this.#latest;
      reader.position = 0;
      return false;
    }
    // A read that began in the middle, as with --tail, has nothing to compare.
    if (!reader.printed || reader.position >= MAX_LINES) return false;
    const [position, checksum] = [reader.position++, crc32(line)];
    const { checksums } = reader.printed;
    const isQuoted = reader.quote && reader.quote.linesLeft-- > 0 && reader.quote.checksums.includes(checksum);
    if (line.includes(this.#relay.quotesAfter)) {
      const recent = checksums.slice(Math.max(0, position - QUOTABLE_LINES), position);
      reader.quote = { checksums: recent, linesLeft: QUOTED_LINES };
    }
    if (checksums[position] === checksum) return true;
    if (position < checksums.length) {
      reader.printed = this.#latest = { checksums: checksums.slice(0, position), firstReader: reader };
    }
    reader.printed.checksums.push(checksum);
    return Boolean(isQuoted);
  }
}
