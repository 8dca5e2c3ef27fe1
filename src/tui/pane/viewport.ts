import { takeColumns } from '../../support/width.ts';
import type { Style } from '../theme.ts';
import { highlighted, type Search, searchPattern } from './search.ts';
import { rowStarts, sliceSpans, span, type Spans, textOf, widthOf } from './spans.ts';

export type Size = { width: number; height: number };

/** The gutter holds a label or a timestamp, and does not scroll sideways. */
export type DocumentLine = { gutter: Spans; content: Spans };

/** The content of a pane: numbered lines, each rendered on demand. */
export type PaneDocument = {
  first: number;
  end: number;
  /** Prose wraps between words. */
  isProse: boolean;
  has(number: number): boolean;
  matches(number: number, search: Search): boolean;
  line(number: number): DocumentLine;
};

/** A wrapped line has several rows. */
export type PanePosition = { line: number; row: number };

/** The scroll, wrap and search state of a document. */
export type Pane = {
  /** Undefined while it follows the end. */
  top: PanePosition | undefined;
  left: number;
  wrap: boolean;
  query: string;
  onlyMatches: boolean;
  /** The line of the current match. */
  match: number | undefined;
};

export const NEW_PANE: Pane = { top: undefined, left: 0, wrap: false, query: '', onlyMatches: false, match: undefined };

const MATCH: Style = { color: 'yellow', inverse: true };
const CURRENT_MATCH: Style = { color: 'magenta', inverse: true, bold: true, underline: true };

/** Lays out a document for a pane and a window size. It is immutable. */
export class Viewport {
  readonly document: PaneDocument;
  readonly pane: Pane;
  readonly size: Size;
  readonly #pattern: RegExp | undefined;

  constructor(document: PaneDocument, pane: Pane, size: Size) {
    this.document = document;
    this.pane = pane;
    this.size = size;
    this.#pattern = pane.query === '' ? undefined : searchPattern(pane.query);
  }

  /** The rows on screen, and the first and last line among them. */
  visible(): { rows: Spans[]; first: number; last: number } {
    const top = this.top();
    const rows: Spans[] = [];
    let last = top.line;
    for (const line of this.#lines(top.line, 1)) {
      rows.push(...this.#rowsOf(line, line === top.line ? top.row : 0));
      last = line;
      if (rows.length >= this.size.height) break;
    }
    return { rows: rows.slice(0, this.size.height), first: top.line, last };
  }

  /** The first visible row, clamped so that the window stays full. */
  top(): PanePosition {
    const maxTop = this.#maxTop();
    const { top } = this.pane;
    if (!top || !isBefore(top, maxTop)) return maxTop;
    const [line = maxTop.line] = this.#lines(top.line, 1);
    return { line, row: line === top.line ? Math.min(top.row, this.#heightOf(line) - 1) : 0 };
  }

  /** The top after scrolling down by `rows`, or up. Undefined once that reaches the end. */
  scrolled(rows: number, from = this.top()): PanePosition | undefined {
    const top = this.#moved(from, rows);
    return isBefore(top, this.#maxTop()) ? top : undefined;
  }

  /** The nearest line with a match, searching from `start` and wrapping around. */
  find(start: number, step: 1 | -1): number | undefined {
    const { first, end } = this.document;
    for (const from of [start, step === 1 ? first : end - 1]) {
      for (const line of this.#lines(from, step, true)) return line;
    }
    return undefined;
  }

  /** The column at which the line's first match ends, counting the gutter. */
  matchEnd(line: number): number {
    const { gutter, content } = this.document.line(line);
    const marked = this.#pattern ? highlighted(content, this.#pattern, MATCH) : [];
    return widthOf([...gutter, ...marked.slice(0, marked.findIndex(({ style }) => style === MATCH) + 1)]);
  }

  #maxTop(): PanePosition {
    return this.#moved({ line: this.document.end, row: 0 }, -Math.max(1, this.size.height));
  }

  #moved(from: PanePosition, rows: number): PanePosition {
    let { line } = from;
    let row = from.row + rows;
    if (row < 0) {
      for (line of this.#lines(from.line - 1, -1)) {
        row += this.#heightOf(line);
        if (row >= 0) break;
      }
      return { line, row: Math.max(0, row) };
    }
    for (line of this.#lines(from.line, 1)) {
      const height = this.#heightOf(line);
      if (row < height) return { line, row };
      row -= height;
    }
    return { line: this.document.end, row: 0 };
  }

  *#lines(from: number, step: 1 | -1, onlyMatches = this.pane.onlyMatches): Generator<number> {
    const { document } = this;
    const search = onlyMatches && this.#pattern && { query: this.pane.query, pattern: this.#pattern };
    const start = step === 1 ? Math.max(from, document.first) : Math.min(from, document.end - 1);
    for (let line = start; line >= document.first && line < document.end; line += step) {
      if (document.has(line) && (!search || document.matches(line, search))) yield line;
    }
  }

  #heightOf(line: number): number {
    return this.pane.wrap ? this.#rowStarts(this.document.line(line)).length : 1;
  }

  #rowStarts({ gutter, content }: DocumentLine): number[] {
    return rowStarts(textOf(content), this.size.width - widthOf(gutter), this.document.isProse);
  }

  /** At most a window's worth of the line's rows. One that is too wide keeps a little more than fits, for ink to cut. */
  #rowsOf(line: number, firstRow: number): Spans[] {
    const { gutter, content } = this.document.line(line);
    const { wrap, left, match } = this.pane;
    const mark = (spans: Spans): Spans =>
      this.#pattern ? highlighted(spans, this.#pattern, line === match ? CURRENT_MATCH : MATCH) : spans;
    // The gutter is searched in prose, but not in logs.
    const [label, marked, text] = [this.document.isProse ? mark(gutter) : gutter, mark(content), textOf(content)];
    if (!wrap) {
      const [start, end] = [takeColumns(text, left), takeColumns(text, left + this.size.width + 2)];
      return [[...label, ...sliceSpans(marked, start.length, end.length)]];
    }
    const starts = this.#rowStarts({ gutter, content });
    return starts
      .slice(firstRow, firstRow + this.size.height)
      .map((start, row) => [
        ...(start === 0 ? label : [span(' '.repeat(widthOf(gutter)))]),
        ...sliceSpans(marked, start, starts[firstRow + row + 1] ?? text.length),
      ]);
  }
}

function isBefore(a: PanePosition, b: PanePosition): boolean {
  return a.line < b.line || (a.line === b.line && a.row < b.row);
}
