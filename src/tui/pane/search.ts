import type { Style } from '../theme.ts';
import { type Spans, textOf, type TextSpan } from './spans.ts';

/** Finds `query` as typed, ignoring case unless it has a capital. */
export function searchPattern(query: string): RegExp {
  const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`);
  return new RegExp(literal, query === query.toLowerCase() ? 'gi' : 'g');
}

export type Search = { query: string; pattern: RegExp };

export const hasMatch = (text: string, pattern: RegExp): boolean => text.search(pattern) >= 0;

/** Applies `style` to each match, even one that spans several styles. */
export function highlighted(row: Spans, pattern: RegExp, style: Style): Spans {
  const whole = textOf(row);
  const edges = [...whole.matchAll(pattern)].flatMap((match) => [match.index, match.index + match[0].length]);
  if (edges.length === 0) return row;
  const result: TextSpan[] = [];
  let offset = 0;
  let edgeIndex = 0;
  for (const part of row) {
    const end = offset + part.text.length;
    while (offset < end) {
      while (edges[edgeIndex] === offset) edgeIndex++;
      const stop = Math.min(end, edges[edgeIndex] ?? end);
      result.push({ text: whole.slice(offset, stop), style: edgeIndex % 2 === 1 ? style : part.style });
      offset = stop;
    }
  }
  return result;
}
