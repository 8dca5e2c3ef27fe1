/** With nanoseconds, a time zone and the space. */
export const MAX_TIMESTAMP_BYTES = 36;

const [ZERO, DOT, SPACE, MINUS, PLUS, COLON, LETTER_T, LETTER_Z] = Buffer.from('0. -+:TZ');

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
      let scale = 1e9;
      for (at++; digit(bytes, at) >= 0; at++) nanoseconds += digit(bytes, at) * (scale /= 10);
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

function digit(bytes: Buffer, at: number): number {
  const value = (bytes[at] ?? 0) - (ZERO ?? 0);
  return value >= 0 && value <= 9 ? value : NaN;
}

const twoDigits = (bytes: Buffer, at: number): number => digit(bytes, at) * 10 + digit(bytes, at + 1);
const hoursAndMinutes = (bytes: Buffer, at: number): number =>
  twoDigits(bytes, at) * 3600 + twoDigits(bytes, at + 3) * 60;
