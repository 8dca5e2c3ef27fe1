import { printable } from '../../support/text.ts';
import { DIM, PLAIN, type Style } from './style.ts';
import { takeColumns, textWidth } from '../../support/width.ts';

export type TextSpan = { readonly text: string; readonly style: Style };
/** One line of the screen. */
export type ScreenRow = readonly TextSpan[];
export type Size = { width: number; height: number };

/** All text enters a frame through here, which strips escape sequences and control characters. */
export function span(text: string, style: Style = PLAIN): TextSpan {
  return { text: printable(text), style };
}

export const spaces = (count: number): TextSpan => ({ text: ' '.repeat(Math.max(0, count)), style: PLAIN });
export const rowText = (row: ScreenRow): string => row.map(({ text }) => text).join('');
export const rowWidth = (row: ScreenRow): number => row.reduce((sum, { text }) => sum + textWidth(text), 0);
export const restyled = (row: ScreenRow, style: Style): ScreenRow => row.map(({ text }) => ({ text, style }));
export const indented = (row: ScreenRow): ScreenRow => [spaces(1), ...row];
export const padded = (row: ScreenRow, width: number): ScreenRow => [...row, spaces(width - rowWidth(row))];

export function joined(parts: readonly ScreenRow[], separator: TextSpan = span(' · ', DIM)): ScreenRow {
  return parts.flatMap((part, index) => (index === 0 ? part : [separator, ...part]));
}

/** What fits in `width` columns, and the rest. */
export function split(row: ScreenRow, width: number): [head: ScreenRow, rest: ScreenRow] {
  let remaining = Math.max(0, width);
  for (const [index, { text, style }] of row.entries()) {
    const taken = takeColumns(text, remaining);
    if (taken.length < text.length) {
      return [
        [...row.slice(0, index), { text: text.slice(0, taken.length), style }],
        [{ text: text.slice(taken.length), style }, ...row.slice(index + 1)],
      ];
    }
    remaining -= taken.width;
  }
  return [row, []];
}

/** Truncates with an ellipsis. */
export function clipped(row: ScreenRow, width: number): ScreenRow {
  if (split(row, width)[1].length === 0) return row;
  if (width < 1) return [];
  const [head] = split(row, width - 1);
  return [...head, { text: '…', style: head.at(-1)?.style ?? PLAIN }];
}

/** Aligns `right` to the right edge, or drops it if both do not fit. */
export function justified(left: ScreenRow, right: ScreenRow, width: number): ScreenRow {
  const gap = width - rowWidth(left) - rowWidth(right);
  return gap >= 2 ? [...left, spaces(gap), ...right] : clipped(left, width);
}

/** Wraps at the edge, as a terminal does, or between words. The last of `maxRows` rows is truncated. */
export function wrapped(row: ScreenRow, width: number, { atWords = false, maxRows = Infinity } = {}): ScreenRow[] {
  const rows: ScreenRow[] = [];
  let rest = row;
  while (rows.length < maxRows - 1) {
    const [head, tail] = split(rest, width);
    const text = rowText(head);
    // A character wider than the window never fits.
    if (tail.length === 0 || text === '') break;
    const wordsEnd = atWords ? text.lastIndexOf(' ') + 1 : 0;
    const [line, next] = wordsEnd > 0 ? split(rest, textWidth(text.slice(0, wordsEnd))) : [head, tail];
    rows.push(line);
    rest = next;
  }
  return [...rows, clipped(rest, width)];
}

export const paragraph = (row: ScreenRow, width: number, maxRows: number): ScreenRow[] =>
  wrapped(row, width, { atWords: true, maxRows });

/** Joins the parts, breaking only between them, into at most `maxRows` rows. */
export function wrapParts(parts: readonly ScreenRow[], width: number, maxRows: number): ScreenRow[] {
  const rows: ScreenRow[] = [];
  for (const part of parts) {
    const last = rows.pop();
    const longer = joined(last ? [last, part] : [part]);
    rows.push(...(last && rowWidth(longer) > width && rows.length + 1 < maxRows ? [last, part] : [longer]));
  }
  return rows.map((row) => clipped(row, width));
}

/** Pads or cuts to exactly `height` rows. */
export function filled(rows: readonly ScreenRow[], height: number): ScreenRow[] {
  return Array.from({ length: Math.max(0, height) }, (_, index) => rows[index] ?? []);
}
