import type { JobReport, State } from '../../state/report.ts';
import { printable } from '../../support/text.ts';
import { isIn, searchPattern } from '../text/search.ts';
import { instant } from '../text/time.ts';
import { textWidth } from '../text/width.ts';
import { CELLS, type Cells, cellsOf } from './job-words.ts';

export const ORDERS = ['attention', 'newest', 'name', 'queue'] as const;
export type Order = (typeof ORDERS)[number];

export type Entry = {
  report: JobReport;
  cells: Cells;
  widths: number[];
  searched: string;
  created: number;
  finished: number;
  /** Sorts `run-2` before `run-10`. */
  sortName: string;
  hasStuckPod: boolean;
};

export type Listing = {
  entries: Entry[];
  /** The widest cell of each of `CELLS`. */
  widths: number[];
  /** Of all Jobs, whatever the filter. */
  counts: Partial<Record<State, number>>;
};

const BY_ATTENTION = ['stuck', 'newly failed', 'running', 'starting', 'queued', 'suspended', 'failed', 'succeeded'];
/** After this a failure goes below the Jobs at work, which a week of failures would push off the screen. */
const FAILURE_IS_NEWS_MS = 3_600_000;
const LAST = Number.MAX_SAFE_INTEGER;

const entries = new WeakMap<JobReport, Entry>();

/** The Jobs that hold every word of the filter, in order. */
export function listJobs(reports: Iterable<JobReport>, order: Order, filter: string, now: number): Listing {
  const all = Array.from(reports, entryOf);
  const counts: Listing['counts'] = {};
  for (const { report } of all) counts[report.state] = (counts[report.state] ?? 0) + 1;
  const patterns = filter.split(' ').filter(Boolean).map(searchPattern);
  // A namespace that all share would match all.
  const manyNamespaces = all.some(({ report }) => report.namespace !== all[0]?.report.namespace);
  const holds = ({ searched, report }: Entry, pattern: RegExp): boolean =>
    isIn(searched, pattern) || (manyNamespaces && isIn(report.namespace, pattern));
  const kept = all.filter((entry) => patterns.every((pattern) => holds(entry, pattern)));
  const widths = CELLS.map((_, at) => kept.reduce((most, entry) => Math.max(most, entry.widths[at] ?? 0), 0));
  return { entries: sorted(kept, order, now), widths, counts };
}

function sorted(kept: Entry[], order: Order, now: number): Entry[] {
  // The points of a sweep stay together and in order, as if all were made with the first.
  const sweeps = new Map<string, number>();
  for (const { report, created } of kept) {
    if (report.sweep) sweeps.set(report.sweep.name, Math.min(created, sweeps.get(report.sweep.name) ?? created));
  }
  const keyed = kept.map((entry) => {
    const { queue, sweep } = entry.report;
    const byState = order === 'attention' || order === 'queue';
    return {
      entry,
      group: order === 'queue' ? (queue?.name ?? '~') : '',
      rank: byState ? rankOf(entry, now) : 0,
      position: byState ? (queue?.position ?? LAST) : 0,
      created: order === 'name' ? 0 : ((sweep && sweeps.get(sweep.name)) ?? entry.created),
    };
  });
  keyed.sort(
    (a, b) =>
      compare(a.group, b.group) ||
      a.rank - b.rank ||
      a.position - b.position ||
      b.created - a.created ||
      compare(a.entry.sortName, b.entry.sortName),
  );
  return keyed.map(({ entry }) => entry);
}

const compare = (a: string, b: string): number => (a === b ? 0 : a < b ? -1 : 1);

function rankOf({ report: { state }, hasStuckPod, finished }: Entry, now: number): number {
  if (state === 'running' && hasStuckPod) return 0;
  const isNews = state === 'failed' && !(now - finished > FAILURE_IS_NEWS_MS);
  const rank = BY_ATTENTION.indexOf(isNews ? 'newly failed' : state);
  return rank < 0 ? BY_ATTENTION.length : rank;
}

function entryOf(report: JobReport): Entry {
  const known = entries.get(report);
  if (known) return known;
  const cells = cellsOf(report);
  const texts = CELLS.map((name) => printable(cells[name]));
  const entry = {
    report,
    cells,
    widths: texts.map(textWidth),
    searched: texts.filter((_, at) => CELLS[at] !== 'namespace').join(' '),
    created: instant(report.createdAt) || 0,
    finished: instant(report.finishedAt),
    sortName: `${report.namespace} ${report.name.replace(/\d+/g, (digits) => digits.padStart(12, '0'))}`,
    hasStuckPod: report.pods.some(({ stuck }) => stuck),
  };
  entries.set(report, entry);
  return entry;
}
