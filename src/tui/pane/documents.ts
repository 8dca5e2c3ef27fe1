import type { JobReport } from '../../state/report.ts';
import { formatTimeOfDay, parseTime } from '../../support/time.ts';
import type { PageUi, ViewContext } from '../model/ui.ts';
import { ACCENT, DIM, MESSAGE_STYLES, PLAIN, WARNING } from '../theme.ts';
import { helpLines } from './help.ts';
import { queueLines } from './queue-lines.ts';
import { hasMatch } from './search.ts';
import { span, type Spans, textOf } from './spans.ts';
import type { DocumentLine, PaneDocument } from './viewport.ts';

const YAML_LINE = /^( *(?:- )*)([\w./-]+:(?= |$))?(.*)$/s;
const LABELLED_LINE = /^((?:\w+:)? +)?(.*)$/s;
const MAX_REASON_WIDTH = 22;

export function pageDocument(page: PageUi, context: ViewContext): PaneDocument {
  const { messages, unreadable, queues } = context.store;
  switch (page.kind) {
    case 'help':
      return documentFrom(helpLines(context), plain);
    case 'messages':
      if (messages.length === 0) return placeholder('No notices or errors so far.');
      return documentFrom(messages.toReversed(), ({ time, text, tone }) => ({
        gutter: [span(`${formatTimeOfDay(time)} `, DIM)],
        content: [span(text, MESSAGE_STYLES[tone])],
      }));
    case 'queues': {
      if (!queues || 'problem' in queues) return placeholder(queues?.problem ?? 'Loading…');
      const options = { withNamespace: context.title.namespace === undefined, width: context.size.width };
      return documentFrom(queueLines(queues.listing, options), (line) => line);
    }
    case 'events':
      if (page.report.events.length > 0) return documentFrom(eventLines(page.report), (line) => line);
      return placeholder(unreadable.has('events') ? 'No permission to list events.' : 'No recent events.');
    default:
      if (!page.lines) return placeholder('Loading…');
      return documentFrom(page.lines, page.kind === 'yaml' ? yamlLine : describeLine);
  }
}

/** Oldest first. */
export function eventLines({ events, name }: JobReport): DocumentLine[] {
  const width = Math.min(MAX_REASON_WIDTH, Math.max(0, ...events.map(({ reason }) => reason.length)));
  // The Job's name is on screen already, and a pod's name repeats it.
  const short = (object: string): string => object.replace(`pod/${name}-`, 'pod ').replace(/\/.*/, '');
  const objectWidth = Math.max(0, ...events.map(({ object }) => short(object).length));
  return events.map(({ time, type, object, reason, message, count }) => ({
    gutter: [
      span(`${formatTimeOfDay(parseTime(time)).padEnd(8)} ${short(object).padEnd(objectWidth)} `, DIM),
      span(`${type === 'Warning' ? '!' : ' '} ${reason.padEnd(width)}  `, type === 'Warning' ? WARNING : PLAIN),
    ],
    content: [span(message), span(count > 1 ? ` (×${count})` : '', DIM)],
  }));
}

const plain = (content: Spans): DocumentLine => ({ gutter: [], content });
const placeholder = (text: string): PaneDocument => documentFrom([[span(text, DIM)]], plain);

function documentFrom<T>(items: readonly T[], lineOf: (item: T) => DocumentLine): PaneDocument {
  const line = (number: number): DocumentLine => (number in items ? lineOf(items[number] as T) : plain([]));
  const matches: PaneDocument['matches'] = (number, { pattern }) =>
    hasMatch(textOf(Object.values(line(number)).flat()), pattern);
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
