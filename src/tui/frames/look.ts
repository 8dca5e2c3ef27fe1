import type { State } from '../../state/report.ts';
import { clipped, type Row, rowWidth, span, type Span } from '../text/row.ts';
import { DIM, type Style } from '../text/style.ts';

// Only colours of the terminal's own theme, and never black or white, so that dark and light themes both work.
export const GOOD: Style = { color: 'green' };
export const WARNING: Style = { color: 'yellow' };
export const BAD: Style = { color: 'red' };
export const PREEMPTED: Style = { color: 'magenta' };
export const ACCENT: Style = { color: 'cyan' };

/** Each state has a mark and a bar of its own, which tell it apart without colour. */
export const LOOK: Record<State, { mark: string; bar: string; style: Style }> = {
  queued: { mark: '○', bar: '░', style: WARNING },
  suspended: { mark: '‖', bar: '─', style: { color: 'magenta' } },
  starting: { mark: '◐', bar: '▒', style: ACCENT },
  running: { mark: '●', bar: '█', style: GOOD },
  stuck: { mark: '!', bar: '▚', style: { color: 'red', bold: true } },
  succeeded: { mark: '✓', bar: '█', style: { color: 'blue' } },
  failed: { mark: '✗', bar: '█', style: BAD },
  deleted: { mark: '-', bar: '█', style: DIM },
};

export const stateLabel = (state: State): Span => span(`${LOOK[state].mark} ${state}`, LOOK[state].style);

/** A line across the window, with a title at the left and, where it fits, a note at the right. */
export function rule(title: Row, note: Row, width: number): Row {
  const left = clipped([span('─ ', DIM), ...title, span(' ')], width);
  const framed = note.length > 0 ? [span(' '), ...note, span(' ─', DIM)] : [];
  const right = rowWidth(left) + rowWidth(framed) < width ? framed : [];
  return [...left, span('─'.repeat(Math.max(0, width - rowWidth(left) - rowWidth(right))), DIM), ...right];
}

/** Splits `total` cells in proportion, giving every weight above zero one at least while there are enough. */
export function shares(weights: readonly number[], total: number): number[] {
  const present = weights.filter((weight) => weight > 0).length;
  const least = present <= total ? 1 : 0;
  const spare = Math.max(0, total - least * present);
  const sum = weights.reduce((all, weight) => all + Math.max(0, weight), 0);
  let passed = 0;
  return weights.map((weight) => {
    if (!(weight > 0)) return 0;
    const from = Math.round((passed / sum) * spare);
    passed += weight;
    return least + Math.round((passed / sum) * spare) - from;
  });
}
