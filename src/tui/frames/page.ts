import { type DocumentLine, type PaneDocument, Viewport } from '../model/pane.ts';
import type { PageUi, Ui, ViewContext } from '../model/ui.ts';
import { indented, joined, type ScreenRow, rowText, span } from '../text/row.ts';
import { hasMatch } from '../text/search.ts';
import { BOLD, DIM } from '../text/style.ts';
import { formatTimeOfDay } from '../../support/time.ts';
import { windowLayout, MESSAGE_STYLES } from './layout.ts';
import { eventLines } from './events.ts';
import { helpRows } from './help.ts';
import { headline } from './job-summary.ts';
import { ACCENT, BAD, titledRule } from './theme.ts';

const YAML_LINE = /^( *(?:- )*)([\w./-]+:(?= |$))?(.*)$/s;
const LABELLED_LINE = /^((?:\w+:)? +)?(.*)$/s;

export function pageViewport(page: PageUi, ui: Ui, context: ViewContext): Viewport {
  const height = windowLayout(ui, context).bodyHeight - ('report' in page ? 2 : 1);
  const size = { width: context.size.width - 1, height: Math.max(0, height) };
  return new Viewport(documentOf(page, context), page.pane, size);
}

export function pageRows(page: PageUi, ui: Ui, context: ViewContext): ScreenRow[] {
  const viewport = pageViewport(page, ui, context);
  const { rows, first, last } = viewport.visible();
  const { end } = viewport.document;
  const position = rows.length > 0 && last - first + 1 < end ? [span(`${first + 1}-${last + 1} of ${end}`, DIM)] : [];
  const title = titledRule(joined([[span(page.kind, BOLD)], ...searchStatus(viewport)]), position, context.size.width);
  return [...('report' in page ? [headline(page.report, context)] : []), title, ...rows.map(indented)];
}

/** The search and the horizontal offset, for a pane's title. */
export function searchStatus(viewport: Viewport): ScreenRow[] {
  const { query, onlyMatches, match, left } = viewport.pane;
  const notes = left > 0 ? [[span(`from column ${left + 1}`, DIM)]] : [];
  if (query === '') return notes;
  if (onlyMatches) return [...notes, [span('only lines with ', DIM), span(query, ACCENT)]];
  const isFound = match !== undefined || viewport.find(viewport.document.end - 1, -1) !== undefined;
  return [...notes, [span(`/${query}`, ACCENT), span(isFound ? '' : ' not found', BAD)]];
}

function documentOf(page: PageUi, { store, size, deletedOnQuit }: ViewContext): PaneDocument {
  const orPlaceholder = (lines: DocumentLine[], text: string): DocumentLine[] =>
    lines.length > 0 ? lines : [plain([span(text, DIM)])];
  switch (page.kind) {
    case 'help':
      return documentFrom(helpRows(size.width - 1, deletedOnQuit !== undefined), plain);
    case 'messages': {
      const lines = store.messages.map(({ time, text, tone }) => ({
        gutter: [span(`${formatTimeOfDay(time)} `, DIM)],
        content: [span(text, MESSAGE_STYLES[tone])],
      }));
      return documentFrom(orPlaceholder(lines.reverse(), 'No notices or errors so far.'), (line) => line);
    }
    case 'events': {
      const none = store.unreadable.has('events') ? 'No permission to list events.' : 'No recent events.';
      return documentFrom(orPlaceholder(eventLines(page.report), none), (line) => line);
    }
    default:
      if (!page.lines) return documentFrom([[span('Loading…', DIM)]], plain);
      return documentFrom(page.lines, page.kind === 'yaml' ? yamlLine : describeLine);
  }
}

const plain = (content: ScreenRow): DocumentLine => ({ gutter: [], content });

function documentFrom<T>(items: readonly T[], lineOf: (item: T) => DocumentLine): PaneDocument {
  const line = (number: number): DocumentLine => (number in items ? lineOf(items[number] as T) : plain([]));
  const matches: PaneDocument['matches'] = (number, { pattern }) =>
    hasMatch(rowText(Object.values(line(number)).flat()), pattern);
  return { first: 0, end: items.length, isProse: true, has: () => true, line, matches };
}

function yamlLine(text: string): DocumentLine {
  const [, indent = '', key = '', value = ''] = YAML_LINE.exec(text) ?? [];
  return { gutter: [span(indent)], content: [span(key, ACCENT), span(value)] };
}

function describeLine(text: string): DocumentLine {
  const [, label = '', rest = ''] = LABELLED_LINE.exec(text) ?? [];
  return { gutter: [span(label, DIM)], content: [span(rest)] };
}
