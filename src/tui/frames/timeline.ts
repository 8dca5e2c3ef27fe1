import { isEnd, type JobReport, type TimelineSpan as Period } from '../../state/report.ts';
import { joined, type Row, rowWidth, spaces, span } from '../text/row.ts';
import { DIM } from '../text/style.ts';
import { instant, roughDuration } from '../text/time.ts';
import { LOOK, PREEMPTED, shares } from './look.ts';

const NARROWEST_BAR = 16;

/** The Job's life as a bar, and its latest periods in words. */
export function timelineRows({ timeline }: JobReport, now: number, width: number): Row[] {
  const periods = timeline
    .filter(({ state }) => !isEnd(state))
    .map((period) => ({ ...period, ms: (period.to === null ? now : instant(period.to)) - instant(period.from) }))
    // The cluster's times have whole seconds, so a step that took none is not worth a word.
    .filter(({ ms, to, state }) => ms >= 1000 || (!Number.isNaN(ms) && (to === null || state === 'running')));
  if (periods.length === 0) return [];

  const barWidth = Math.min(width, Math.max(NARROWEST_BAR, Math.floor(width * 0.35)));
  const cells = shares(
    periods.map(({ ms }) => Math.max(1, ms)),
    barWidth,
  );
  const bar = periods.map((period, at) => span(lookOf(period).bar.repeat(cells[at] ?? 0), lookOf(period).style));
  const words = periods.map((period) => [
    span(wordFor(period), lookOf(period).style),
    span(` ${roughDuration(period.ms)}`),
  ]);
  const room = width - barWidth - 2;
  const mainWords = words.filter((_, at) => periods[at]?.state !== 'starting' || at === periods.length - 1);
  return [[...bar, spaces(2), ...latest(rowWidth(joined(words)) <= room ? words : mainWords, room)]];
}

const isPreempted = ({ state, reason }: Period): boolean => state === 'queued' && reason === 'Preempted';

function lookOf(period: Period): (typeof LOOK)['queued'] {
  return isPreempted(period) ? { ...LOOK.queued, style: PREEMPTED } : LOOK[period.state];
}

function wordFor(period: Period): string {
  if (isPreempted(period)) return 'preempted';
  return period.state === 'running' && period.to !== null ? 'ran' : period.state;
}

function latest(words: Row[], width: number): Row {
  let row = joined(words.slice(-1));
  for (let count = 2; count <= words.length; count++) {
    const longer = [span(count < words.length ? '… ' : '', DIM), ...joined(words.slice(-count))];
    if (rowWidth(longer) > width) break;
    row = longer;
  }
  return row;
}
