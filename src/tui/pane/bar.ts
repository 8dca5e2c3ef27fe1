import { span, type Spans } from './spans.ts';
import type { Style } from '../theme.ts';

/** Splits `width` cells in proportion to the weights. Each positive weight gets at least one, if there are enough. */
export function stackedBar(all: readonly { weight: number; bar: string; style: Style }[], width: number): Spans {
  const parts = all.filter(({ weight }) => weight > 0);
  const minCells = parts.length <= width ? 1 : 0;
  const scale = Math.max(0, width - minCells * parts.length) / parts.reduce((sum, { weight }) => sum + weight, 0);
  let total = 0;
  return parts.map(({ weight, bar, style }) => {
    const from = Math.round(total * scale);
    total += weight;
    return span(bar.repeat(minCells + Math.round(total * scale) - from), style);
  });
}
