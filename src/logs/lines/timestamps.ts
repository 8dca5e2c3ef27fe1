/** With nanoseconds, a time zone and the space. */
export const MAX_TIMESTAMP_BYTES = 36;

const SPACE = 0x20;
const PLUS = 0x2b;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;

/**
 * Reads the RFC 3339 timestamp that the kubelet puts before each line, as nanoseconds since the whole second
 * `baseSeconds`, which a double holds exactly for 104 days. This runs for every line, so it allocates nothing.
 */
export class TimestampReader {
  baseSeconds: number | undefined;
  #date = NaN;
  #midnightSeconds = 0;

  constructor(baseSeconds?: number) {
    this.baseSeconds = baseSeconds;
  }

  /** NaN where the line at `start` has no timestamp. */
  read(bytes: Buffer, start: number): number {
    if (bytes[start + 4] !== MINUS || bytes[start + 10] !== LETTER_T || bytes[start + 13] !== COLON) return NaN;
    const year = twoDigits(bytes, start) * 100 + twoDigits(bytes, start + 2);
    const month = twoDigits(bytes, start + 5);
    const day = twoDigits(bytes, start + 8);
    if (this.#date !== year * 10_000 + month * 100 + day) {
      this.#date = year * 10_000 + month * 100 + day;
      this.#midnightSeconds = Date.UTC(year, month - 1, day) / 1000;
    }
    let seconds = this.#midnightSeconds + hoursAndMinutes(bytes, start + 11) + twoDigits(bytes, start + 17);
    let at = start + 19;
    let nanoseconds = 0;
    if (bytes[at] === DOT) {
      const first = ++at;
      for (let byte; (byte = bytes[at] ?? 0) >= ZERO && byte <= NINE; at++) {
        if (at - first < 9) nanoseconds = nanoseconds * 10 + byte - ZERO;
      }
      for (let digits = at - first; digits < 9; digits++) nanoseconds *= 10;
    }
    const zone = bytes[at];
    if (zone === PLUS || zone === MINUS) seconds += hoursAndMinutes(bytes, at + 1) * (zone === PLUS ? -1 : 1);
    else if (zone !== LETTER_Z) return NaN;
    if (bytes[at + (zone === LETTER_Z ? 1 : 6)] !== SPACE || Number.isNaN(seconds)) return NaN;
    return (seconds - (this.baseSeconds ??= seconds)) * 1e9 + nanoseconds;
  }

  /** In milliseconds of the epoch. */
  timeOf(stamp: number): number {
    return (this.baseSeconds ?? 0) * 1000 + Math.floor(stamp / 1e6);
  }
}

/** Where the line at `start` has a timestamp, that time in milliseconds of the epoch. */
export function timeOfLine(bytes: Buffer, start = 0): number | undefined {
  const reader = new TimestampReader();
  const stamp = reader.read(bytes, start);
  return Number.isNaN(stamp) ? undefined : reader.timeOf(stamp);
}

/** The offset after the timestamp at `start` and its space. */
export const afterTimestamp = (bytes: Buffer, start = 0): number => bytes.indexOf(' ', start) + 1;

function twoDigits(bytes: Buffer, at: number): number {
  const tens = bytes[at] ?? 0;
  const ones = bytes[at + 1] ?? 0;
  return tens >= ZERO && tens <= NINE && ones >= ZERO && ones <= NINE ? (tens - ZERO) * 10 + ones - ZERO : NaN;
}

const hoursAndMinutes = (bytes: Buffer, at: number): number =>
  twoDigits(bytes, at) * 3600 + twoDigits(bytes, at + 3) * 60;
