const KIB = 1024;
/** The kubelet rotates at 10 MiB by default, and a log's rate is seldom even. */
const SUSPECT_BYTES = 4096 * KIB;
const MIN_SILENCE_MS = 3000;

export type LogExtent = { startedAt: number; firstTime: number; lastTime: number; bytes: number };

/**
 * Whether a log that starts late is so dense that the silence before it would have filled a file. The kubelet leaves
 * no trace of a rotation in what it serves.
 */
export function startsSuspiciouslyLate({ startedAt, firstTime, lastTime, bytes }: LogExtent): boolean {
  const [silenceMs, spanMs] = [firstTime - startedAt, lastTime - firstTime];
  // Many Jobs work in silence and then print a report, which shows no rate.
  const showsRate = bytes > 512 * KIB || (spanMs > 2000 && bytes > 128 * KIB);
  return showsRate && silenceMs > MIN_SILENCE_MS && (silenceMs * bytes) / Math.max(1000, spanMs) > SUSPECT_BYTES;
}

/** The kubelet checks a log's size every 10 s, so a whole file spans about that at least. */
const MIN_FILE_SPAN_MS = 8000;

/** A follow that falls behind goes from the end of its file to the newest one, and silently skips any between. */
export class SkippedFileDetector {
  bytes = 0;
  #newestTime: number | undefined;
  #blockedMs = 0;

  /** Takes the next lines, by their size and newest time. */
  mayHaveSkippedAFile(bytes: number, newestTime: number): boolean {
    const jumpMs = newestTime - (this.#newestTime ?? newestTime);
    const isSuspect = this.#blockedMs > MIN_FILE_SPAN_MS && jumpMs > MIN_FILE_SPAN_MS && this.bytes > SUSPECT_BYTES;
    if (isSuspect) this.#blockedMs = 0;
    this.#newestTime = newestTime;
    this.bytes += bytes;
    return isSuspect;
  }

  /** Records how long writing them took. The count restarts once the reader has caught up. */
  noteWait(from: number, to: number): void {
    this.#blockedMs = to - (this.#newestTime ?? to) > MIN_SILENCE_MS ? this.#blockedMs + to - from : 0;
  }
}
