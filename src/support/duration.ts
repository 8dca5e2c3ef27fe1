import { UserError } from './errors.ts';

const UNIT_MS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
};
const NUMBER = String.raw`(?:\d+(?:\.\d*)?|\.\d+)`;
const PART = new RegExp(`(${NUMBER})(ns|us|µs|ms|s|m|h|d)`, 'gy');
const BARE_SECONDS = new RegExp(`^${NUMBER}$`);

/** Milliseconds from a Go duration (`1h30m`), days (`2d`) or bare seconds. */
export function parseDuration(text: string, flag: string): number {
  if (BARE_SECONDS.test(text)) return Number(text) * 1000;
  let total = 0;
  let length = 0;
  for (const [part, amount, unit] of text.matchAll(PART)) {
    total += Number(amount) * (UNIT_MS[unit ?? ''] ?? 0);
    length += part.length;
  }
  if (length > 0 && length === text.length) return total;
  throw new UserError(`--${flag} "${text}" is not a duration`, { nextStep: 'Write it like 90s, 1h30m or 2d.' });
}

/** The two largest units: `45s`, `4m12s`, `3h5m`, `2d4h`. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const pair = (big: number, bigUnit: string, small: number, smallUnit: string): string =>
    `${Math.floor(big)}${bigUnit}${Math.floor(small) > 0 ? `${Math.floor(small)}${smallUnit}` : ''}`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return pair(seconds / 60, 'm', seconds % 60, 's');
  if (seconds < 86_400) return pair(seconds / 3600, 'h', (seconds % 3600) / 60, 'm');
  return pair(seconds / 86_400, 'd', (seconds % 86_400) / 3600, 'h');
}
