import { printable } from '../../support/text.ts';
import { takeColumns, textWidth } from '../../support/width.ts';
import { PLAIN, type Style } from '../theme.ts';

/** A run of printable text in one style. */
export type TextSpan = { readonly text: string; readonly style: Style };
export type Spans = readonly TextSpan[];

export const span = (text: string, style: Style = PLAIN): TextSpan => ({ text: printable(text), style });
export const textOf = (spans: Spans): string => spans.map(({ text }) => text).join('');
export const widthOf = (spans: Spans): number => textWidth(textOf(spans));

/** As `String.slice` does, by code units. */
export function sliceSpans(spans: Spans, start: number, end: number): Spans {
  let offset = 0;
  return spans.flatMap(({ text, style }) => {
    const part = text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += text.length;
    return part === '' ? [] : { text: part, style };
  });
}

/** The offset at which each row begins. ink can wrap a line, but cannot say where, and scrolling moves by rows. */
export function rowStarts(text: string, width: number, atWords: boolean): number[] {
  const starts = [0];
  for (let start = 0; ;) {
    const { length } = takeColumns(text.slice(start), Math.max(0, width));
    // A character wider than the window never fits.
    if (length === 0 || start + length === text.length) return starts;
    start += (atWords && text.slice(start, start + length).lastIndexOf(' ') + 1) || length;
    starts.push(start);
  }
}
