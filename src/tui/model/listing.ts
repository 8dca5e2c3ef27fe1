import type { JobReport, State } from '../../state/report.ts';
import { printable } from '../../support/text.ts';
import { hasMatch, searchPattern } from '../pane/search.ts';
import { parseTime } from '../../support/time.ts';
import { textWidth } from '../../support/width.ts';
import { CELLS, type JobCells, cellsOf } from './job-cells.ts';

export const SORT_ORDERS = ['attention', 'newest', 'name', 'queue'] as const;
export type SortOrder = (typeof SORT_ORDERS)[number];

export type ListEntry = {
  report: JobReport;
  cells: JobCells;
  widths: number[];
  searchText: string;
  created: number;
  finished: number;
  /** Sorts `run-2` before `run-10`. */
  sortName: string;
  hasStuckPod: boolean;
};

export type JobListing = {
  entries: ListEntry[];
  /** The widest cell of each of `CELLS`. */
  widths: number[];
  /** Counts all Jobs, including those that the filter hides. */
  counts: Partial<Record<State, number>>;
  /** When the next recent failure becomes an old one, and moves. */
  validUntil: number;
};

const BY_ATTENTION = ['stuck', 'recently failed', 'running', 'starting', 'queued', 'suspended', 'failed', 'succeeded'];
/** Older failures sort below active Jobs, which a week of failures would otherwise push off the screen. */
const RECENT_FAILURE_MS = 3_600_000;
const LAST = Number.MAX_SAFE_INTEGER;

const entryCache = new WeakMap<JobReport, ListEntry>();

/** The Jobs that match every word of the filter, sorted. */
export function listJobs(reports: Iterable<JobReport>, order: SortOrder, filter: string, now: number): JobListing {
  const all = Array.from(reports, entryOf);
  const counts: JobListing['counts'] = {};
  for (const { report } of all) counts[report.state] = (counts[report.state] ?? 0) + 1;
  const patterns = filter.split(' ').filter(Boolean).map(searchPattern);
  // With a single namespace, matching on it would match every Job.
  const manyNamespaces = all.some(({ report }) => report.namespace !== all[0]?.report.namespace);
  const matches = ({ searchText, report }: ListEntry, pattern: RegExp): boolean =>
    hasMatch(searchText, pattern) || (manyNamespaces && hasMatch(report.namespace, pattern));
  const matching = all.filter((entry) => patterns.every((pattern) => matches(entry, pattern)));
  const widths = CELLS.map((_, column) => matching.reduce((max, entry) => Math.max(max, entry.widths[column] ?? 0), 0));
  const validUntil = matching.reduce((min, { report, finished }) => {
    const time = finished + RECENT_FAILURE_MS;
    return report.state === 'failed' && time >= now ? Math.min(min, time) : min;
  }, Infinity);
  return { entries: sorted(matching, order, now), widths, counts, validUntil };
}

function sorted(matching: ListEntry[], order: SortOrder, now: number): ListEntry[] {
  // A sweep's Jobs stay together and in order, by sorting them all at the creation time of the first.
  const sweeps = new Map<string, number>();
  for (const { report, created } of matching) {
    if (report.sweep) sweeps.set(report.sweep.name, Math.min(created, sweeps.get(report.sweep.name) ?? created));
  }
  const keyed = matching.map((entry) => {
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

function rankOf({ report: { state }, hasStuckPod, finished }: ListEntry, now: number): number {
  if (state === 'running' && hasStuckPod) return 0;
  const isRecentFailure = state === 'failed' && !(now - finished > RECENT_FAILURE_MS);
  const rank = BY_ATTENTION.indexOf(isRecentFailure ? 'recently failed' : state);
  return rank < 0 ? BY_ATTENTION.length : rank;
}

function entryOf(report: JobReport): ListEntry {
  const cached = entryCache.get(report);
  if (cached) return cached;
  const cells = cellsOf(report);
  const texts = CELLS.map((name) => printable(cells[name]));
  const entry = {
    report,
    cells,
    widths: texts.map(textWidth),
    searchText: texts.filter((_, column) => CELLS[column] !== 'namespace').join(' '),
    created: parseTime(report.createdAt) || 0,
    finished: parseTime(report.finishedAt),
    sortName: `${report.namespace} ${report.name.replace(/\d+/g, (digits) => digits.padStart(12, '0'))}`,
    hasStuckPod: report.pods.some(({ stuck }) => stuck),
  };
  entryCache.set(report, entry);
  return entry;
}
