import { memo, type ReactNode } from 'react';
import { formatCoarseDuration } from '../../support/time.ts';
import { textWidth, truncate } from '../../support/width.ts';
import { span, type Spans, type TextSpan } from '../pane/spans.ts';
import { DIM, PLAIN, type Style } from '../theme.ts';
import { useTicking } from './hooks.ts';
import { Text } from './text.tsx';

export type TableColumn = {
  title: string;
  /** The width of its widest cell. A column of width 0 is left out. */
  width: number;
  /** How far it may shrink. By default it does not. */
  minWidth?: number;
  /** If shrinking is not enough, columns are dropped, highest number first. Without one it is never dropped. */
  dropOrder?: number;
};

/** A text, or the time since a moment, which ticks. */
export type TableCell = TextSpan & { since?: number };

type TableRowProps = {
  margin: string;
  cells: readonly TableCell[];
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
    const parts = cells.map(({ text, since, style }, key) => {
      const width = widths[key] ?? 0;
      if (width === 0) return null;
      const padTo = key === last ? 0 : width + GAP;
      const content = since ? <Elapsed key={key} since={since} width={padTo} /> : pad(truncate(text, width), padTo);
      return highlight || style === PLAIN ? (
        content
      ) : (
        <Text key={key} {...style}>
          {content}
        </Text>
      );
    });
    if (!highlight)
      return (
        <Text>
          {margin}
          {parts}
        </Text>
      );
    const used = widths.slice(0, last).reduce((sum, width) => sum + (width && width + GAP), margin.length);
    const end = pad(truncate(cells[last]?.text ?? '', widths[last] ?? 0), highlight.width - used);
    return (
      <Text {...highlight.style} inverse bold>
        {margin}
        {parts.slice(0, last)}
        {end}
      </Text>
    );
  },
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);

function Elapsed({ since, width }: { since: number; width: number }): ReactNode {
  return useTicking((now) => formatCoarseDuration(now - since)).padEnd(width);
}

const pad = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - textWidth(text)));
