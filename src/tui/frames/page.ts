import { type Document, Viewport } from '../model/pane.ts';
import type { PageUi, Ui, World } from '../model/ui.ts';
import { indented, joined, type Row, rowText, span } from '../text/row.ts';
import { isIn } from '../text/search.ts';
import { BOLD, DIM } from '../text/style.ts';
import { clockTime } from '../text/time.ts';
import { chrome, TONES } from './chrome.ts';
import { eventLines } from './events.ts';
import { helpRows } from './help.ts';
import { headline } from './job-facts.ts';
import { ACCENT, BAD, rule } from './look.ts';

type Line = ReturnType<Document['line']>;

const YAML_LINE = /^( *(?:- )*)([\w./-]+:(?= |$))?(.*)$/s;
const LABELLED_LINE = /^((?:\w+:)? +)?(.*)$/s;

export function pageViewport(page: PageUi, ui: Ui, world: World): Viewport {
  const height = chrome(ui, world).bodyHeight - ('report' in page ? 2 : 1);
  const size = { width: world.size.width - 1, height: Math.max(0, height) };
  return new Viewport(documentOf(page, world), page.pane, size);
}

export function pageRows(page: PageUi, ui: Ui, world: World): Row[] {
  const viewport = pageViewport(page, ui, world);
  const { rows, first, last } = viewport.visible();
  const { end } = viewport.document;
  const place = rows.length > 0 && last - first + 1 < end ? [span(`${first + 1}-${last + 1} of ${end}`, DIM)] : [];
  const title = rule(joined([[span(page.kind, BOLD)], ...searchNotes(viewport)]), place, world.size.width);
  return [...('report' in page ? [headline(page.report, world)] : []), title, ...rows.map(indented)];
}

/** The search, for a pane's title. */
export function searchNotes(viewport: Viewport): Row[] {
  const { query, onlyMatches, match, left } = viewport.pane;
  const notes = left > 0 ? [[span(`from column ${left + 1}`, DIM)]] : [];
  if (query === '') return notes;
  if (onlyMatches) return [...notes, [span('only lines with ', DIM), span(query, ACCENT)]];
  const isFound = match !== undefined || viewport.find(viewport.document.end - 1, -1) !== undefined;
  return [...notes, [span(`/${query}`, ACCENT), span(isFound ? '' : ' not found', BAD)]];
}

function documentOf(page: PageUi, { store, size }: World): Document {
  const orSay = (lines: Line[], text: string): Line[] => (lines.length > 0 ? lines : [plain([span(text, DIM)])]);
  switch (page.kind) {
    case 'help':
      return listed(helpRows(size.width - 1), plain);
    case 'messages': {
      const lines = store.messages.map(({ time, text, tone }) => ({
        gutter: [span(`${clockTime(time)} `, DIM)],
        content: [span(text, TONES[tone])],
      }));
      return listed(orSay(lines.reverse(), 'No notices or errors so far.'), (line) => line);
    }
    case 'events': {
      const none = store.unreadable.has('events') ? 'No permission to list events.' : 'No recent events.';
      return listed(orSay(eventLines(page.report), none), (line) => line);
    }
    default:
      if (!page.lines) return listed([[span('Loading…', DIM)]], plain);
      return listed(page.lines, page.kind === 'yaml' ? yamlLine : describedLine);
  }
}

const plain = (content: Row): Line => ({ gutter: [], content });

function listed<T>(items: readonly T[], lineOf: (item: T) => Line): Document {
  const line = (number: number): Line => (number in items ? lineOf(items[number] as T) : plain([]));
  const matches: Document['matches'] = (number, { pattern }) =>
    isIn(rowText(Object.values(line(number)).flat()), pattern);
  return { first: 0, end: items.length, isProse: true, has: () => true, line, matches };
}

function yamlLine(text: string): Line {
  const [, indent = '', key = '', value = ''] = YAML_LINE.exec(text) ?? [];
  return { gutter: [span(indent)], content: [span(key, ACCENT), span(value)] };
}

function describedLine(text: string): Line {
  const [, label = '', rest = ''] = LABELLED_LINE.exec(text) ?? [];
  return { gutter: [span(label, DIM)], content: [span(rest)] };
}
