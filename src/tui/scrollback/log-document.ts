import type { LogOrigin } from '../../events/events.ts';
import type { Document } from '../model/pane.ts';
import { clipped, padded, type Row, span } from '../text/row.ts';
import { type Color, DIM } from '../text/style.ts';
import { clockTime } from '../text/time.ts';
import { plainLine, styledLine } from './line-text.ts';
import { lineMatches } from './matching.ts';
import type { Line, Scrollback } from './scrollback.ts';

export type LogOptions = { pod: string | undefined; times: boolean };

const LABEL_COLORS: readonly Color[] = ['cyan', 'magenta', 'green', 'blue', 'yellow'];
const WIDEST_LABEL = 24;

export function logDocument(logs: Scrollback, { pod, times }: LogOptions): Document {
  const label = logs.concurrent ? labeller([...logs.streams.values()].map(({ origin }) => origin)) : undefined;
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

function contentOf(line: Line): Row {
  const { pod, container, restart } = line.origin;
  if (line.kind === 'log') return styledLine(line);
  if (line.kind === 'gap') return [span(`! ${plainLine(line)}`, { color: 'yellow' })];
  return [span(`── ${pod}/${container}${restart > 0 ? `, restart ${restart}` : ''} ──`, DIM)];
}

function timeOf({ bytes, start, textStart }: Line): Row {
  const stamp = Date.parse(bytes.toString('latin1', start, Math.max(start, textStart - 1)));
  return [span(`${clockTime(stamp).padEnd(8)} `, DIM)];
}

/** Names only what tells the streams apart: the index or the pod's random suffix, and the container. */
function labeller(origins: readonly LogOrigin[]): (origin: LogOrigin) => Row {
  const manyContainers = origins.some(({ container }) => container !== origins[0]?.container);
  const manyPods = origins.some(({ pod }) => pod !== origins[0]?.pod);
  const nameOf = ({ pod, index, container }: LogOrigin): string => {
    const ofPod = String(index ?? pod.slice(-5));
    if (!manyContainers) return ofPod;
    return manyPods ? `${ofPod} ${container}` : container;
  };
  const ownerOf = ({ pod, container }: LogOrigin): string => (manyPods ? pod : container);
  const owners = [...new Set(origins.map(ownerOf))];
  const longest = origins.reduce((most, origin) => Math.max(most, nameOf(origin).length), 0);
  const width = Math.min(WIDEST_LABEL, longest);
  return (origin) => {
    const name = nameOf(origin);
    const turn = manyPods && origin.index !== null ? origin.index : owners.indexOf(ownerOf(origin));
    const color = LABEL_COLORS[turn % LABEL_COLORS.length];
    return [...padded(clipped([span(name, { color })], width), width), span(' │ ', DIM)];
  };
}
