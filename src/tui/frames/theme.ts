import { STATE_COLORS } from '../../output/state-colors.ts';
import type { State } from '../../state/report.ts';
import { clipped, type ScreenRow, rowWidth, span, type TextSpan } from '../text/row.ts';
import { DIM, type Style } from '../text/style.ts';

// Only colours of the terminal's own theme, and never black or white, so that dark and light themes both work.
export const GOOD: Style = { color: 'green' };
export const WARNING: Style = { color: 'yellow' };
export const BAD: Style = { color: 'red' };
export const PREEMPTED: Style = { color: 'magenta' };
export const ACCENT: Style = { color: 'cyan' };

const styleOf = (state: State): Style => ({ color: STATE_COLORS[state] });

/** Each state has its own mark, since some share a colour and colour may be off. */
export const STATE_THEME: Record<State, { mark: string; bar: string; style: Style }> = {
  queued: { mark: '○', bar: '░', style: styleOf('queued') },
  suspended: { mark: '‖', bar: '─', style: styleOf('suspended') },
  starting: { mark: '◐', bar: '▒', style: styleOf('starting') },
  running: { mark: '●', bar: '█', style: styleOf('running') },
  stuck: { mark: '!', bar: '▚', style: { ...styleOf('stuck'), bold: true } },
  succeeded: { mark: '✓', bar: '█', style: styleOf('succeeded') },
  failed: { mark: '✗', bar: '█', style: styleOf('failed') },
  deleted: { mark: '-', bar: '█', style: styleOf('deleted') },
};

export const stateLabel = (state: State): TextSpan =>
  span(`${STATE_THEME[state].mark} ${state}`, STATE_THEME[state].style);

/** A line across the window, with a title at the left and, where it fits, a note at the right. */
export function titledRule(title: ScreenRow, note: ScreenRow, width: number): ScreenRow {
  const left = clipped([span('─ ', DIM), ...title, span(' ')], width);
  const framed = note.length > 0 ? [span(' '), ...note, span(' ─', DIM)] : [];
  const right = rowWidth(left) + rowWidth(framed) < width ? framed : [];
  return [...left, span('─'.repeat(Math.max(0, width - rowWidth(left) - rowWidth(right))), DIM), ...right];
}

/** Splits `total` cells in proportion to the weights. Each positive weight gets at least one, if there are enough. */
export function apportion(weights: readonly number[], total: number): number[] {
  const nonZero = weights.filter((weight) => weight > 0).length;
  const minCells = nonZero <= total ? 1 : 0;
  const spare = Math.max(0, total - minCells * nonZero);
  const sum = weights.reduce((all, weight) => all + Math.max(0, weight), 0);
  let cumulative = 0;
  return weights.map((weight) => {
    if (!(weight > 0)) return 0;
    const from = Math.round((cumulative / sum) * spare);
    cumulative += weight;
    return minCells + Math.round((cumulative / sum) * spare) - from;
  });
}
