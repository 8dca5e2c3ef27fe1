import { formatDuration } from './duration.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** Milliseconds since the epoch, or NaN. */
export const parseTime = (time: string | null | undefined): number => Date.parse(time ?? '');

/** At most five characters; empty if unknown. As in kubectl, seconds show for the first ten minutes. */
export function formatCoarseDuration(ms: number): string {
  if (!Number.isFinite(ms)) return '';
  const unit = ms < 10 * MINUTE ? 1000 : ms < 10 * HOUR ? MINUTE : ms < 10 * DAY ? HOUR : DAY;
  return formatDuration(Math.floor(ms / unit) * unit);
}

/** `14:03:59` in local time; empty if unknown. */
export function formatTimeOfDay(ms: number): string {
  return Number.isNaN(ms) ? '' : new Date(ms).toTimeString().slice(0, 8);
}
