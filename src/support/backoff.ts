/** Doubles from 0.2 s, with jitter so that many clients do not retry in step. */
export function backoffMs(failures: number, maxMs = 5000): number {
  return Math.min(maxMs, 100 * 2 ** failures) * (0.75 + Math.random() / 4);
}
