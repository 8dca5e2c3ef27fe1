import type { LogOrigin } from '../../events/events.ts';
import { span, type Spans } from '../pane/spans.ts';
import type { PaneDocument } from '../pane/viewport.ts';
import { DIM } from '../theme.ts';
import { formatTimeOfDay } from '../../support/time.ts';
import { truncate } from '../../support/width.ts';
import { plainLine, styledLine } from './line-text.ts';
import { lineMatches } from './matching.ts';
import type { ScrollbackLine, Scrollback } from './scrollback.ts';

export type LogViewOptions = { pod: string | undefined; times: boolean };

const LABEL_COLORS = ['cyan', 'magenta', 'green', 'blue', 'yellow'];
const MAX_LABEL_WIDTH = 24;

export function logDocument(logs: Scrollback, { pod, times }: LogViewOptions): PaneDocument {
  const label = logs.concurrent ? createLabeler([...logs.streams.values()].map(({ origin }) => origin)) : undefined;
  return {
    first: logs.first,
    end: logs.end,
    isProse: false,
    has: (number) => pod === undefined || logs.at(number)?.origin.pod === pod,
    matches(number, search) {
      const line = logs.at(number);
      return line !== undefined && lineMatches(line, search);
    },
    line(number) {
      const line = logs.at(number);
      if (!line) return { gutter: [], content: [] };
      return { gutter: [...(times ? timeOf(line) : []), ...(label?.(line.origin) ?? [])], content: contentOf(line) };
    },
  };
}

function contentOf(line: ScrollbackLine): Spans {
  const { pod, container, restart } = line.origin;
  if (line.kind === 'log') return styledLine(line);
  if (line.kind === 'gap') return [span(`! ${plainLine(line)}`, { color: 'yellow' })];
  return [span(`── ${pod}/${container}${restart > 0 ? `, restart ${restart}` : ''} ──`, DIM)];
}

function timeOf({ bytes, start, textStart }: ScrollbackLine): Spans {
  const timestamp = Date.parse(bytes.toString('latin1', start, Math.max(start, textStart - 1)));
  return [span(`${formatTimeOfDay(timestamp).padEnd(8)} `, DIM)];
}

/** A label has only what distinguishes the streams: the index or the pod's random suffix, and the container. */
function createLabeler(origins: readonly LogOrigin[]): (origin: LogOrigin) => Spans {
  const manyContainers = origins.some(({ container }) => container !== origins[0]?.container);
  const manyPods = origins.some(({ pod }) => pod !== origins[0]?.pod);
  const nameOf = ({ pod, index, container }: LogOrigin): string => {
    const podLabel = String(index ?? pod.slice(-5));
    if (!manyContainers) return podLabel;
    return manyPods ? `${podLabel} ${container}` : container;
  };
  const colorKeyOf = ({ pod, container }: LogOrigin): string => (manyPods ? pod : container);
  const colorKeys = [...new Set(origins.map(colorKeyOf))];
  const longest = origins.reduce((max, origin) => Math.max(max, nameOf(origin).length), 0);
  const width = Math.min(MAX_LABEL_WIDTH, longest);
  return (origin) => {
    const name = nameOf(origin);
    const colorIndex = manyPods && origin.index !== null ? origin.index : colorKeys.indexOf(colorKeyOf(origin));
    const color = LABEL_COLORS[colorIndex % LABEL_COLORS.length];
    return [span(truncate(name, width).padEnd(width), { color }), span(' │ ', DIM)];
  };
}
