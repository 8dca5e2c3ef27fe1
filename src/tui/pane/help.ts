import { KEYMAP } from '../model/keymap.ts';
import { keyLabel } from '../model/keys.ts';
import type { ViewContext } from '../model/ui.ts';
import { ACCENT, BOLD } from '../theme.ts';
import { span, type Spans, widthOf } from './spans.ts';

const COLUMN_WIDTH = 39;

/** The keymap, in two columns where they fit. */
export function helpLines(context: Pick<ViewContext, 'size' | 'deletedOnQuit'>): Spans[] {
  const sections = Object.entries(KEYMAP).map(([title, bindings]): Spans[] => [
    [span(title, BOLD)],
    ...bindings.flatMap(({ keys, help, helpWithRm }) => {
      const text = (context.deletedOnQuit !== undefined && helpWithRm) || help;
      return text ? [[span(` ${keys.map(keyLabel).join(' ').padEnd(11)}`, ACCENT), span(text)]] : [];
    }),
    [],
  ]);
  if (context.size.width < 2 * COLUMN_WIDTH) return sections.flat().slice(0, -1);
  const [left, right]: [Spans[], Spans[]] = [[], []];
  for (const section of sections) (left.length <= right.length ? left : right).push(...section);
  return Array.from({ length: Math.max(left.length, right.length) - 1 }, (_, row) => [
    ...(left[row] ?? []),
    span(' '.repeat(Math.max(0, COLUMN_WIDTH - widthOf(left[row] ?? [])))),
    ...(right[row] ?? []),
  ]);
}
