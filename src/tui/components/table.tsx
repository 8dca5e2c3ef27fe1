import { memo, type ReactNode } from 'react';
import { textWidth, truncate } from '../../support/width.ts';
import { span, type Spans } from '../pane/spans.ts';
import { DIM, type Style } from '../theme.ts';
import { Styled } from './text.tsx';

export type TableColumn = {
  title: string;
  /** The width of its widest cell. A column of width 0 is left out. */
  width: number;
  /** How far it may shrink. By default it does not. */
  minWidth?: number;
  /** If shrinking is not enough, columns are dropped, highest number first. Without one it is never dropped. */
  dropOrder?: number;
};

type TableRowProps = {
  margin: string;
  cells: Spans;
  widths: readonly number[];
  highlight?: { style: Style; width: number };
};

const GAP = 2;

/** The width of each column, 0 for one that is left out. Spare width goes to the columns from left to right. */
export function fitColumns(columns: readonly TableColumn[], available: number): number[] {
  const fitted = columns.map(({ title, width, minWidth, dropOrder = 0 }) => {
    const maxWidth = width === 0 ? 0 : Math.max(width, title.length);
    return { maxWidth, width: Math.min(maxWidth, minWidth ?? maxWidth), dropOrder };
  });
  const free = (): number => available + GAP - fitted.reduce((sum, { width }) => sum + (width && width + GAP), 0);
  for (const column of fitted.filter(({ dropOrder }) => dropOrder > 0).sort((a, b) => b.dropOrder - a.dropOrder)) {
    if (free() < 0) column.width = column.maxWidth = 0;
  }
  for (const column of fitted) column.width += Math.max(0, Math.min(column.maxWidth - column.width, free()));
  return fitted.map(({ width }) => width);
}

export const headingOf = (columns: readonly TableColumn[]): Spans => columns.map(({ title }) => span(title, DIM));

/** A row is one `Text`, padded by hand: a `Box` for each cell would leave gaps in the highlight, which is inverse video. */
export const TableRow = memo(
  function TableRow({ margin, cells, widths, highlight }: TableRowProps): ReactNode {
    const last = widths.findLastIndex((width) => width > 0);
    const padded = cells.flatMap(({ text, style }, column) => {
      const width = widths[column] ?? 0;
      if (width === 0) return [];
      return { style, text: column === last ? truncate(text, width) : pad(truncate(text, width), width + GAP) };
    });
    if (!highlight) return <Styled spans={[span(margin), ...padded]} />;
    const text = pad(margin + padded.map((cell) => cell.text).join(''), highlight.width);
    return <Styled spans={[span(text)]} {...highlight.style} inverse bold />;
  },
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);

const pad = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - textWidth(text)));
