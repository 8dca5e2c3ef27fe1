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
