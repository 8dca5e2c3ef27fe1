/* eslint-disable no-control-regex -- these patterns exist to read escape sequences */
import { NEWLINE } from '../../support/log-lines.ts';
import { formatCount } from '../../support/text.ts';
import { span, type Spans, type TextSpan } from '../pane/spans.ts';
import { DIM, type Style } from '../theme.ts';
import { textWidth } from '../../support/width.ts';
import { applySgr } from './sgr.ts';

/** A line's bytes, and the style that earlier lines left active. */
export type RawLine = { bytes: Buffer; textStart: number; end: number; style: Style };

const MAX_SHOWN_BYTES = 16 * 1024;
const CARRIAGE_RETURN = 0x0d;
const TAB_STOP = 8;
const SGR = /\x1b\[([\d;:]*)m/g;
/** Matches CSI sequences (capturing SGR parameters), string sequences such as titles and links, and short escapes. */
const ESCAPES = /\x1b(?:\[([\d;:]*)m|\[[0-?]*[ -/]*[@-~]?|[\]PX^_][^\x07\x1b\r\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)/g;
const VISIBLE = /[^\x00-\x1f]/;
/** How many blank redraws at the end of a line are skipped to find visible text. */
const MAX_BLANK_REDRAWS = 8;

/** The line as a terminal would show it: the text after the last `\r`, with colours and no other escapes. */
export function styledLine(line: RawLine): Spans {
  const { text, start, hiddenBytes } = lastRedraw(line);
  const row: TextSpan[] = [];
  const hasTabs = text.includes('\t');
  let style = styleAfter(line.bytes, Math.max(line.textStart, start - MAX_SHOWN_BYTES), start, line.style);
  let column = 0;
  for (const [index, part] of (text.split(ESCAPES) as (string | undefined)[]).entries()) {
    if (part === undefined) continue;
    if (index % 2 === 1) style = applySgr(style, part);
    else if (part !== '') {
      for (const piece of part.split(/(\t)/)) {
        const next = span(piece === '\t' ? ' '.repeat(TAB_STOP - (column % TAB_STOP)) : piece, style);
        if (hasTabs) column += textWidth(next.text);
        row.push(next);
      }
    }
  }
  if (hiddenBytes > 0) row.push(span(` … ${formatCount(hiddenBytes)} more bytes`, DIM));
  return row;
}

/** The text that a search matches against. */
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
  let stop = bytes[end - 1] === NEWLINE ? Math.max(textStart, end - 1) : end;
  if (stop - textStart <= MAX_SHOWN_BYTES) {
    const text = bytes.toString('utf8', textStart, stop);
    if (!text.includes('\r')) return { text, start: textStart, hiddenBytes: 0 };
  }
  for (let blanks = 0; ; blanks++) {
    const start = textStart + bytes.subarray(textStart, stop).lastIndexOf(CARRIAGE_RETURN) + 1;
    const shownEnd = Math.min(stop, start + MAX_SHOWN_BYTES);
    const text = bytes.toString('utf8', start, shownEnd);
    if (start === textStart || blanks === MAX_BLANK_REDRAWS || VISIBLE.test(withoutEscapes(text))) {
      return { text, start, hiddenBytes: stop - shownEnd };
    }
    stop = start - 1;
  }
}
