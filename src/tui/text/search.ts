import type { Row, Span } from './row.ts';
import type { Style } from './style.ts';

/** Finds `query` as typed, ignoring case unless it has a capital. */
export function searchPattern(query: string): RegExp {
  const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`);
  return new RegExp(literal, query === query.toLowerCase() ? 'gi' : 'g');
}

export type Search = { query: string; pattern: RegExp };

export const isIn = (text: string, pattern: RegExp): boolean => text.search(pattern) >= 0;

/** Gives each match `style`, also where it crosses a change of colour. */
export function highlighted(row: Row, pattern: RegExp, style: Style): Row {
  const whole = row.map(({ text }) => text).join('');
  const edges = [...whole.matchAll(pattern)].flatMap((match) => [match.index, match.index + match[0].length]);
  if (edges.length === 0) return row;
  const result: Span[] = [];
  let at = 0;
  let passed = 0;
  for (const part of row) {
    const end = at + part.text.length;
    while (at < end) {
      while (edges[passed] === at) passed++;
      const stop = Math.min(end, edges[passed] ?? end);
      result.push({ text: whole.slice(at, stop), style: passed % 2 === 1 ? style : part.style });
      at = stop;
    }
  }
  return result;
}
