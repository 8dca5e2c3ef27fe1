/* eslint-disable no-control-regex -- these patterns exist to read escape sequences */
import { type Row, span, type Span } from '../text/row.ts';
import { DIM, type Style } from '../text/style.ts';
import { textWidth } from '../text/width.ts';
import { applySgr } from './sgr.ts';

/** A line's own bytes, and the style that the lines before it left on. */
export type RawLine = { bytes: Buffer; textStart: number; end: number; style: Style };

const MOST_SHOWN_BYTES = 16 * 1024;
const RETURN = 0x0d;
const TAB_STOP = 8;
const SGR = /\x1b\[([\d;:]*)m/g;
/** CSI, whose group holds SGR's parameters; strings such as a title or a link; and the short escapes. */
const ESCAPES = /\x1b(?:\[([\d;:]*)m|\[[0-?]*[ -/]*[@-~]?|[\]PX^_][^\x07\x1b\r\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)/g;
const VISIBLE = /[^\x00-\x1f]/;
/** How many blank redraws at the end of a line are looked through. */
const MOST_BLANK_REDRAWS = 8;

/** The line as it ends up on a terminal: its last redraw, with colours and no other escape. */
export function styledLine(line: RawLine): Row {
  const { text, start, hiddenBytes } = lastRedraw(line);
  const row: Span[] = [];
  const hasTabs = text.includes('\t');
  let style = styleAfter(line.bytes, Math.max(line.textStart, start - MOST_SHOWN_BYTES), start, line.style);
  let column = 0;
  for (const [at, part] of (text.split(ESCAPES) as (string | undefined)[]).entries()) {
    if (part === undefined) continue;
    if (at % 2 === 1) style = applySgr(style, part);
    else if (part !== '') {
      for (const piece of part.split(/(\t)/)) {
        const next = span(piece === '\t' ? ' '.repeat(TAB_STOP - (column % TAB_STOP)) : piece, style);
        if (hasTabs) column += textWidth(next.text);
        row.push(next);
      }
    }
  }
  if (hiddenBytes > 0) row.push(span(` … ${hiddenBytes.toLocaleString('en')} more bytes`, DIM));
  return row;
}

/** What a search looks through. */
export function plainLine(line: RawLine): string {
  return withoutEscapes(lastRedraw(line).text);
}

export const withoutEscapes = (text: string): string => text.replace(ESCAPES, '');

export function styleAfter(bytes: Buffer, start: number, end: number, before: Style): Style {
  let style = before;
  if (start === end) return style;
  for (const [, parameters = ''] of bytes.toString('latin1', start, end).matchAll(SGR)) {
    style = applySgr(style, parameters);
  }
  return style;
}

function lastRedraw({ bytes, textStart, end }: RawLine): { text: string; start: number; hiddenBytes: number } {
  let stop = bytes[end - 1] === 0x0a ? Math.max(textStart, end - 1) : end;
  if (stop - textStart <= MOST_SHOWN_BYTES) {
    const text = bytes.toString('utf8', textStart, stop);
    if (!text.includes('\r')) return { text, start: textStart, hiddenBytes: 0 };
  }
  for (let blanks = 0; ; blanks++) {
    const start = textStart + bytes.subarray(textStart, stop).lastIndexOf(RETURN) + 1;
    const shownEnd = Math.min(stop, start + MOST_SHOWN_BYTES);
    const text = bytes.toString('utf8', start, shownEnd);
    if (start === textStart || blanks === MOST_BLANK_REDRAWS || VISIBLE.test(withoutEscapes(text))) {
      return { text, start, hiddenBytes: stop - shownEnd };
    }
    stop = start - 1;
  }
}
