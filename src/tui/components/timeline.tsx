import type { ReactNode } from 'react';
import { timelineLabel } from '../../output/cells.ts';
import { isEnd, type TimelineSpan } from '../../state/report.ts';
import { formatCoarseDuration, parseTime } from '../../support/time.ts';
import { stackedBar } from '../pane/bar.ts';
import { span, type Spans, textOf, widthOf } from '../pane/spans.ts';
import { DIM, PREEMPTED, STATE_THEME } from '../theme.ts';
import { useController, useTicking } from './hooks.ts';
import { Field, Styled } from './text.tsx';

const MIN_BAR_WIDTH = 16;

/** The Job's history as a bar, followed by labels for its latest periods. */
export function Timeline({ timeline, width }: { timeline: TimelineSpan[]; width: number }): ReactNode {
  const text = useTicking((now) => textOf(timelineAt(timeline, now, width)));
  const { now } = useController();
  return <Field label="Timeline">{text && <Styled spans={timelineAt(timeline, now(), width)} />}</Field>;
}

function timelineAt(timeline: TimelineSpan[], now: number, width: number): Spans {
  const periods = timeline
    .filter(({ state }) => !isEnd(state))
    .map((period) => ({ ...period, ms: (period.to === null ? now : parseTime(period.to)) - parseTime(period.from) }))
    // Kubernetes timestamps have a resolution of one second, so a period of zero length is left out.
    .filter(({ ms, to, state }) => ms >= 1000 || (!Number.isNaN(ms) && (to === null || state === 'running')))
    .map((period) => {
      const isPreempted = period.state === 'queued' && period.reason === 'Preempted';
      const { bar, style } = STATE_THEME[period.state];
      const name = isPreempted ? span('preempted', PREEMPTED) : span(timelineLabel(period), style);
      const label = [span(' · ', DIM), name, span(` ${formatCoarseDuration(period.ms)}`)];
      return { state: period.state, weight: Math.max(1, period.ms), bar, style: name.style, label };
    });
  if (periods.length === 0) return [];
  const barWidth = Math.min(width, Math.max(MIN_BAR_WIDTH, Math.floor(width * 0.35)));
  const main = periods.filter((period) => period.state !== 'starting' || period === periods.at(-1));
  const labelsOf = (shown: typeof periods): Spans => shown.flatMap(({ label }) => label).slice(1);
  const fits = (labels: Spans): boolean => widthOf(labels) <= width - barWidth - 2;
  const latest = main
    .slice(1)
    .slice(-20)
    .map((_, index, all) => [span('… ', DIM), ...labelsOf(all.slice(index))]);
  const labels = [labelsOf(periods), labelsOf(main), ...latest].find(fits) ?? labelsOf(main.slice(-1));
  return [...stackedBar(periods, barWidth), span('  '), ...labels];
}
