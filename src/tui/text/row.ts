import { printable } from '../../support/text.ts';
import { DIM, PLAIN, type Style } from './style.ts';
import { takeColumns, textWidth } from './width.ts';

export type Span = { readonly text: string; readonly style: Style };
/** One line of the screen. */
export type Row = readonly Span[];
export type Size = { width: number; height: number };

/** All text enters a frame here, so none of it can steer the terminal. */
export function span(text: string, style: Style = PLAIN): Span {
  return { text: printable(text), style };
}

export const spaces = (count: number): Span => ({ text: ' '.repeat(Math.max(0, count)), style: PLAIN });
export const rowText = (row: Row): string => row.map(({ text }) => text).join('');
export const rowWidth = (row: Row): number => row.reduce((sum, { text }) => sum + textWidth(text), 0);
export const restyled = (row: Row, style: Style): Row => row.map(({ text }) => ({ text, style }));
export const indented = (row: Row): Row => [spaces(1), ...row];
export const padded = (row: Row, width: number): Row => [...row, spaces(width - rowWidth(row))];

export function joined(parts: readonly Row[], separator: Span = span(' · ', DIM)): Row {
  return parts.flatMap((part, at) => (at === 0 ? part : [separator, ...part]));
}

/** What fits in `width` columns, and the rest. */
export function split(row: Row, width: number): [head: Row, rest: Row] {
  let room = Math.max(0, width);
  for (const [at, { text, style }] of row.entries()) {
    const taken = takeColumns(text, room);
    if (taken.length < text.length) {
      return [
        [...row.slice(0, at), { text: text.slice(0, taken.length), style }],
        [{ text: text.slice(taken.length), style }, ...row.slice(at + 1)],
      ];
    }
    room -= taken.width;
  }
  return [row, []];
}

/** Ends in an ellipsis where it is too wide. */
export function clipped(row: Row, width: number): Row {
  if (split(row, width)[1].length === 0) return row;
  if (width < 1) return [];
  const [head] = split(row, width - 1);
  return [...head, { text: '…', style: head.at(-1)?.style ?? PLAIN }];
}

/** `right` goes to the right edge, where both fit. */
export function spread(left: Row, right: Row, width: number): Row {
  const gap = width - rowWidth(left) - rowWidth(right);
  return gap >= 2 ? [...left, spaces(gap), ...right] : clipped(left, width);
}

/** Breaks at the edge, as a terminal does, or between words. The last of `most` rows is clipped. */
export function wrapped(row: Row, width: number, { atWords = false, most = Infinity } = {}): Row[] {
  const rows: Row[] = [];
  let rest = row;
  while (rows.length < most - 1) {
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

export const paragraph = (row: Row, width: number, most: number): Row[] => wrapped(row, width, { atWords: true, most });

/** Joins the parts, breaking only between them, into at most `most` rows. */
export function flowed(parts: readonly Row[], width: number, most: number): Row[] {
  const rows: Row[] = [];
  for (const part of parts) {
    const last = rows.pop();
    const longer = joined(last ? [last, part] : [part]);
    rows.push(...(last && rowWidth(longer) > width && rows.length + 1 < most ? [last, part] : [longer]));
  }
  return rows.map((row) => clipped(row, width));
}

/** Exactly `height` rows. */
export function filled(rows: readonly Row[], height: number): Row[] {
  return Array.from({ length: Math.max(0, height) }, (_, at) => rows[at] ?? []);
}
