import { Box, Text as InkText, type TextProps, Transform } from 'ink';
import { Children, createContext, createElement, Fragment, type ReactNode, use } from 'react';
import { printable } from '../../support/text.ts';
import { type Spans, textOf } from '../pane/spans.ts';
import { PLAIN, type Style } from '../theme.ts';

export const ColorContext = createContext(true);

/** ink's `Text`, on one line by default. ink would pass on the colours, links and newlines in text from the cluster. */
export function Text({ children, ...props }: TextProps): ReactNode {
  const colors = use(ColorContext) ? {} : { color: undefined, backgroundColor: undefined };
  return (
    <InkText wrap="truncate" {...props} {...colors}>
      {Children.map(children, (child) => (typeof child === 'string' ? printable(child) : child))}
    </InkText>
  );
}

export function Styled({ spans, ...style }: { spans: Spans } & Style): ReactNode {
  // Each Text costs time in every frame, so a plain span gets none. An empty Text has no height.
  const parts = spans.map(({ text, style }, key) =>
    style === PLAIN ? text : createElement(Text, { key, ...style }, text),
  );
  return <Text {...style}>{textOf(spans) === '' ? ' ' : parts}</Text>;
}

/** The parts that are there, with a dot between them. It belongs inside a `Text`. */
export function Joined({ parts }: { parts: readonly ReactNode[] }): ReactNode {
  return parts.filter(Boolean).map((part, index) => (
    <Fragment key={index}>
      {index > 0 && <Text dimColor> · </Text>}
      {typeof part === 'string' ? printable(part) : part}
    </Fragment>
  ));
}

// eslint-disable-next-line no-control-regex -- a row may begin with its colour
const withoutLeadingSpace = (row: string): string => row.replace(/(?<=^(?:\x1b\[\d+m)*) /, '');
const TOP_BORDER = { borderStyle: 'single', borderBottom: false, borderLeft: false, borderRight: false } as const;

/** Wraps between words, and hides what is past `maxRows`. */
export function Paragraph({ maxRows, ...props }: { maxRows: number } & TextProps): ReactNode {
  return (
    <Box flexDirection="column" flexShrink={0} maxHeight={maxRows} overflowY="hidden">
      <Box flexShrink={0}>
        <Transform transform={withoutLeadingSpace}>
          <Text {...props} />
        </Transform>
      </Box>
    </Box>
  );
}

/** A line across the window, with a title at the left and a note at the right. */
export function Rule({ title, note }: { title: readonly ReactNode[]; note?: ReactNode }): ReactNode {
  return (
    <Box height={1} flexShrink={0} flexWrap="wrap" overflowY="hidden">
      <Text>
        <Text dimColor>─</Text> <Joined parts={title} />{' '}
      </Text>
      <Box flexGrow={1} {...TOP_BORDER} borderDimColor />
      {note && (
        <Text>
          {' '}
          {note}
          <Text dimColor> ─</Text>
        </Text>
      )}
    </Box>
  );
}

export const LABEL_WIDTH = 9;

/** A label and its value. Nothing if the value is empty. */
export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  if (!children) return null;
  return (
    <Box flexShrink={0}>
      <Box width={LABEL_WIDTH} flexShrink={0}>
        <Text dimColor>{label}</Text>
      </Box>
      <Box flexDirection="column" flexGrow={1} flexBasis={0}>
        {children}
      </Box>
    </Box>
  );
}

export function TextField({
  label,
  maxRows = 2,
  ...props
}: { label: string; maxRows?: number } & TextProps): ReactNode {
  const text = maxRows > 1 ? <Paragraph maxRows={maxRows} {...props} /> : <Text {...props} />;
  return <Field label={label}>{props.children && text}</Field>;
}
