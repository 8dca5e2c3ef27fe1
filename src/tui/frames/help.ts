import { filled, padded, type ScreenRow, span } from '../text/row.ts';
import { BOLD } from '../text/style.ts';
import { ACCENT } from './theme.ts';

type HelpSection = [title: string, keys: Record<string, string>];

const QUIT_KEYS = { 'q  Ctrl-C': 'quit; Jobs keep running' };
const QUIT_KEYS_WITH_RM = { q: 'quit; asks before deleting', 'Ctrl-C': 'quit, and delete (--rm)' };

const leftSections = (deletesOnQuit: boolean): HelpSection[] => [
  [
    'Moving',
    {
      '↑ ↓  j k': 'one row',
      'PgUp PgDn': 'one page',
      'g G': 'top, bottom',
      Enter: 'open the Job',
      Esc: 'clear the search; go back',
      ...(deletesOnQuit ? QUIT_KEYS_WITH_RM : QUIT_KEYS),
    },
  ],
  ['The list', { '/': 'filter by any column', o: 'change the order' }],
  ['Changes, which ask first', { S: 'suspend or resume', R: 'run again', 'Ctrl-D': 'delete' }],
];
const RIGHT: HelpSection[] = [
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
export function helpRows(width: number, deletesOnQuit: boolean): ScreenRow[] {
  const [left, right] = [leftSections(deletesOnQuit).flatMap(sectionRows), RIGHT.flatMap(sectionRows)];
  if (width < 2 * COLUMN_WIDTH) return [...left, ...right];
  const height = Math.max(left.length, right.length);
  return filled(left, height).map((row, index) => [...padded(row, COLUMN_WIDTH), ...(right[index] ?? [])]);
}

function sectionRows([title, keys]: HelpSection): ScreenRow[] {
  const rows = Object.entries(keys).map(([key, description]) => [
    span(` ${key.padEnd(11)}`, ACCENT),
    span(description),
  ]);
  return [[], [span(title, BOLD)], ...rows];
}
