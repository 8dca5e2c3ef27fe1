import type { JobReport } from '../../state/report.ts';
import type { DocumentLine } from '../model/pane.ts';
import { span } from '../text/row.ts';
import { DIM, PLAIN } from '../text/style.ts';
import { formatTimeOfDay, parseTime } from '../../support/time.ts';
import { WARNING } from './theme.ts';

const MAX_REASON_WIDTH = 22;

/** Oldest first. */
export function eventLines({ events, name }: JobReport): DocumentLine[] {
  const width = Math.min(MAX_REASON_WIDTH, Math.max(0, ...events.map(({ reason }) => reason.length)));
  // The Job's name is on screen already, and a pod's name repeats it.
  const short = (object: string): string => object.replace(`pod/${name}-`, 'pod ').replace(/\/.*/, '');
  const objectWidth = Math.max(0, ...events.map(({ object }) => short(object).length));
  return events.map(({ time, type, object, reason, message, count }) => {
    const style = type === 'Warning' ? WARNING : PLAIN;
    return {
      gutter: [
        span(`${formatTimeOfDay(parseTime(time)).padEnd(8)} ${short(object).padEnd(objectWidth)} `, DIM),
        span(`${type === 'Warning' ? '!' : ' '} ${reason.padEnd(width)}  `, style),
      ],
      content: [span(message), span(count > 1 ? ` (×${count})` : '', DIM)],
    };
  });
}
