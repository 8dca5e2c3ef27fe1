import { formatDuration } from '../../support/duration.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** Milliseconds of the epoch, or NaN. */
export const instant = (time: string | null): number => Date.parse(time ?? '');

/** At most five columns. Seconds show in the first minute only, so that a quiet screen stays still. Empty where it is unknown. */
export function roughDuration(ms: number): string {
  if (!Number.isFinite(ms)) return '';
  const unit = ms < MINUTE ? 1000 : ms < 10 * HOUR ? MINUTE : ms < 10 * DAY ? HOUR : DAY;
  return formatDuration(Math.floor(ms / unit) * unit);
}

/** `14:03:59` in local time. Empty where it is unknown. */
export function clockTime(ms: number): string {
  return Number.isNaN(ms) ? '' : new Date(ms).toTimeString().slice(0, 8);
}
