import { timelineLabel } from '../../output/cells.ts';
import { isEnd, type JobReport, type TimelineSpan } from '../../state/report.ts';
import { joined, type ScreenRow, rowWidth, spaces, span } from '../text/row.ts';
import { DIM } from '../text/style.ts';
import { parseTime, formatCoarseDuration } from '../../support/time.ts';
import { STATE_THEME, PREEMPTED, apportion } from './theme.ts';

const MIN_BAR_WIDTH = 16;

/** The Job's history as a bar, followed by labels for its latest periods. */
export function timelineRows({ timeline }: JobReport, now: number, width: number): ScreenRow[] {
  const periods = timeline
    .filter(({ state }) => !isEnd(state))
    .map((period) => ({ ...period, ms: (period.to === null ? now : parseTime(period.to)) - parseTime(period.from) }))
    // Kubernetes timestamps have a resolution of one second, so a period of zero length is left out.
    .filter(({ ms, to, state }) => ms >= 1000 || (!Number.isNaN(ms) && (to === null || state === 'running')));
  if (periods.length === 0) return [];

  const barWidth = Math.min(width, Math.max(MIN_BAR_WIDTH, Math.floor(width * 0.35)));
  const cells = apportion(
    periods.map(({ ms }) => Math.max(1, ms)),
    barWidth,
  );
  const bar = periods.map((period, index) =>
    span(themeOf(period).bar.repeat(cells[index] ?? 0), themeOf(period).style),
  );
  const labels = periods.map((period) => [
    span(labelOf(period), themeOf(period).style),
    span(` ${formatCoarseDuration(period.ms)}`),
  ]);
  const labelsWidth = width - barWidth - 2;
  const mainLabels = labels.filter((_, index) => periods[index]?.state !== 'starting' || index === periods.length - 1);
  return [
    [...bar, spaces(2), ...lastThatFit(rowWidth(joined(labels)) <= labelsWidth ? labels : mainLabels, labelsWidth)],
  ];
}

const isPreempted = ({ state, reason }: TimelineSpan): boolean => state === 'queued' && reason === 'Preempted';

function themeOf(period: TimelineSpan): (typeof STATE_THEME)['queued'] {
  return isPreempted(period) ? { ...STATE_THEME.queued, style: PREEMPTED } : STATE_THEME[period.state];
}

function labelOf(period: TimelineSpan): string {
  return isPreempted(period) ? 'preempted' : timelineLabel(period);
}

function lastThatFit(labels: ScreenRow[], width: number): ScreenRow {
  let row = joined(labels.slice(-1));
  for (let count = 2; count <= labels.length; count++) {
    const longer = [span(count < labels.length ? '… ' : '', DIM), ...joined(labels.slice(-count))];
    if (rowWidth(longer) > width) break;
    row = longer;
  }
  return row;
}
