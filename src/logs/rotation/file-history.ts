/** The kubelet checks a log's size every 10 s by default, so a file is the current one for about that long at least. */
const MIN_FILE_LIFE_MS = 8000;
const MAX_RECORDS = 2000;

/** The first record of a log file. `wasReceived`: it came as part of a long line, where it shows no timestamp. */
type FileStart = { time: number; text: Buffer; wasReceived: boolean };
type Period = { from: number; to: number };

/** `certain`: a file is known to have been skipped. `possible`: there was time for one, and no way to see it. */
export type SkipVerdict = 'certain' | 'possible' | undefined;

/**
 * What is known of the files that a log has been in. A follow that falls behind goes from the end of its file to the
 * newest one, and silently skips any between. Times are in milliseconds on the node's clock.
 */
export class FileHistory {
  readonly #starts: FileStart[] = [];
  /** Periods in which no file came and went unseen. */
  readonly #observed: Period[] = [];
  #emptyAt = -Infinity;

  /** Of the newest file that is known to have a line. */
  get newestStart(): number | undefined {
    return this.#starts.at(-1)?.time;
  }

  /** A request sent at `sentAt` and answered from `openedAt` on found a file with this first record. */
  addFile(time: number, text: Buffer, { sentAt, openedAt }: { sentAt: number; openedAt: number }): void {
    if (time > (this.newestStart ?? -Infinity)) this.#starts.push({ time, text, wasReceived: false });
    if (this.#starts.length > MAX_RECORDS) this.#starts.shift();
    this.addObserved(Math.min(time, openedAt), Math.max(time, sentAt));
  }

  addEmptyFile(from: number, to: number): void {
    this.#emptyAt = from;
    this.addObserved(from, to);
  }

  addObserved(from: number, to: number): void {
    const last = this.#observed.at(-1);
    if (last && from <= last.to && to >= last.from) this.#observed.splice(-1, 1, widened(last, from, to));
    else this.#observed.push({ from, to });
    if (this.#observed.length > MAX_RECORDS) this.#observed.shift();
  }

  /** Marks the files that began within a long line, which started at `time`. */
  markReceived(time: number, contains: (text: Buffer) => boolean): void {
    for (const start of this.#starts) start.wasReceived ||= start.time >= time && contains(start.text);
  }

  /** Whether a file is known to begin after the line at `time`, and was not received. */
  hasUnreadFileAfter(time: number): boolean {
    return this.#starts.some((start) => start.time > time && !start.wasReceived);
  }

  hasRotatedAfter(time: number): boolean {
    return Math.max(this.newestStart ?? -Infinity, this.#emptyAt) > time;
  }

  wasObservedAt(time: number): boolean {
    return this.#observed.some(({ to }) => to >= time);
  }

  /** Judges two lines that came one after the other. A file between them would have been gone by `goneBy`. */
  judge(earlier: number, later: number, goneBy: number): SkipVerdict {
    const between = this.#starts.filter(({ time }) => time > earlier && time <= later);
    const unread = between.find(({ wasReceived }) => !wasReceived);
    // One file may begin between them with no loss: it is the one that the later line is in.
    if (unread && (unread !== between.at(-1) || (this.#emptyAt > unread.time && this.#emptyAt <= later)))
      return 'certain';
    const end = Math.min(later, goneBy);
    for (const { from, to } of this.#unobserved()) {
      if (Math.min(to, end) - Math.max(from, earlier) >= MIN_FILE_LIFE_MS) return 'possible';
      // That file may have been followed by another, which began in time for the later line and was never seen.
      if (unread && unread.time < later && from >= unread.time && from < end && to - from >= MIN_FILE_LIFE_MS)
        return 'possible';
    }
    return undefined;
  }

  *#unobserved(): Generator<Period> {
    let from = -Infinity;
    for (const period of this.#observed.toSorted((a, b) => a.from - b.from)) {
      if (period.from > from) yield { from, to: period.from };
      from = Math.max(from, period.to);
    }
    yield { from, to: Infinity };
  }
}

const widened = (period: Period, from: number, to: number): Period => ({
  from: Math.min(period.from, from),
  to: Math.max(period.to, to),
});
