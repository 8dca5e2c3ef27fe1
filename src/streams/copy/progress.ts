import type { Clock } from '../../support/clock.ts';
import { formatDuration } from '../../support/duration.ts';
import { formatBytes } from '../../support/text.ts';

const BAR_WIDTH = 20;
/** The rate of the first moments is that of filling buffers. */
const MIN_MS_FOR_RATE = 1000;

/** Counts the bytes of a copy, and keeps a line about them up to date. */
export class CopyProgress {
  readonly #clock: Clock;
  readonly #show: (text: () => string) => void;
  readonly #text = (): string => progressText(this.#done, this.#total, this.#clock.now() - this.#startedAt);
  #total = 0;
  #done = 0;
  #startedAt = 0;

  constructor(clock: Clock, show: (text: () => string) => void) {
    this.#clock = clock;
    this.#show = show;
  }

  get doneBytes(): number {
    return this.#done;
  }

  start(totalBytes: number): void {
    this.#total = totalBytes;
    this.#done = 0;
    this.#startedAt = this.#clock.now();
    this.#show(this.#text);
  }

  /** Negative for bytes that must be sent again. */
  add(bytes: number): void {
    this.#done += bytes;
    this.#show(this.#text);
  }
}

export function progressText(doneBytes: number, totalBytes: number, elapsedMs: number): string {
  // Files can grow after they were counted.
  const total = Math.max(doneBytes, totalBytes);
  const share = total === 0 ? 0 : doneBytes / total;
  const bar = '#'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
  const parts = [`[${bar}] ${Math.floor(share * 100)}%`, `${formatBytes(doneBytes)} of ${formatBytes(total)}`];
  if (share === 1) parts.push('checking');
  else if (doneBytes > 0 && elapsedMs >= MIN_MS_FOR_RATE) {
    const bytesPerMs = doneBytes / elapsedMs;
    parts.push(`${formatBytes(Math.ceil(bytesPerMs * 1000))}/s`);
    parts.push(`${formatDuration((total - doneBytes) / bytesPerMs)} left`);
  }
  return parts.join('  ');
}
