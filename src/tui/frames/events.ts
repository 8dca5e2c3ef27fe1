import type { JobReport } from '../../state/report.ts';
import { type Row, span } from '../text/row.ts';
import { DIM, PLAIN } from '../text/style.ts';
import { clockTime, instant } from '../text/time.ts';
import { WARNING } from './look.ts';

const WIDEST_REASON = 22;

/** Oldest first. */
export function eventLines({ events, name }: JobReport): { gutter: Row; content: Row }[] {
  const width = Math.min(WIDEST_REASON, Math.max(0, ...events.map(({ reason }) => reason.length)));
  // The Job's name is on screen already, and a pod's name repeats it.
  const short = (object: string): string => object.replace(`pod/${name}-`, 'pod ').replace(/\/.*/, '');
  const objectWidth = Math.max(0, ...events.map(({ object }) => short(object).length));
  return events.map(({ time, type, object, reason, message, count }) => {
    const style = type === 'Warning' ? WARNING : PLAIN;
    return {
      gutter: [
        span(`${clockTime(instant(time)).padEnd(8)} ${short(object).padEnd(objectWidth)} `, DIM),
        span(`${type === 'Warning' ? '!' : ' '} ${reason.padEnd(width)}  `, style),
      ],
      content: [span(message), span(count > 1 ? ` (×${count})` : '', DIM)],
    };
  });
}
