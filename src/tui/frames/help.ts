import { filled, padded, type Row, span } from '../text/row.ts';
import { BOLD } from '../text/style.ts';
import { ACCENT } from './look.ts';

type Section = [title: string, keys: Record<string, string>];

const LEFT: Section[] = [
  [
    'Moving',
    {
      '↑ ↓  j k': 'one row',
      'PgUp PgDn': 'one page',
      'g G': 'top, bottom',
      Enter: 'open the Job',
      Esc: 'clear the search; go back',
      'q  Ctrl-C': 'quit; the Jobs carry on',
    },
  ],
  ['The list', { '/': 'filter by any column', o: 'change the order' }],
  ['Changes, which ask first', { S: 'suspend or resume', R: 'run again', 'Ctrl-D': 'delete' }],
];
const RIGHT: Section[] = [
  [
    'Logs',
    {
      '/': 'search',
      'n N': 'next, previous match',
      '&': 'hide the other lines',
      Tab: 'one pod, the next, all',
      f: 'follow or pause',
      w: 'wrap',
      '← →  h l': 'scroll sideways',
      t: 'timestamps',
      z: 'use the whole window',
      'Ctrl-S': 'save to a file',
    },
  ],
  ['Pages', { d: 'describe', e: 'events', y: 'YAML', m: 'past notices and errors' }],
];
const COLUMN_WIDTH = 39;

/** In two columns where they fit. */
export function helpRows(width: number): Row[] {
  const [left, right] = [LEFT.flatMap(sectionRows), RIGHT.flatMap(sectionRows)];
  if (width < 2 * COLUMN_WIDTH) return [...left, ...right];
  const height = Math.max(left.length, right.length);
  return filled(left, height).map((row, at) => [...padded(row, COLUMN_WIDTH), ...(right[at] ?? [])]);
}

function sectionRows([title, keys]: Section): Row[] {
  const rows = Object.entries(keys).map(([key, what]) => [span(` ${key.padEnd(11)}`, ACCENT), span(what)]);
  return [[], [span(title, BOLD)], ...rows];
}
