import type { JobReport, State } from '../../state/report.ts';
import { hasMatch, searchPattern } from '../pane/search.ts';
import { CELLS, entryOf, type ListEntry } from './entry.ts';
import { folded, groupKeyOf } from './groups.ts';
import { sorted } from './order.ts';
import { type PointColumn, pointColumns } from './points.ts';

/** What the user has chosen to see. */
export type ListingQuery = {
  /** Only the Jobs of this group. */
  group: string | undefined;
  filter: string;
  order: string;
  isReversed: boolean;
  isFolded: boolean;
  /** The uids of the Jobs that had failed when the user hid failures. Later failures show. */
  hidden: ReadonlySet<string> | undefined;
};

export type JobListing = {
  entries: ListEntry[];
  /** The group that was opened, or the only one that there is. */
  group: string | undefined;
  /** The widest cell of each of `CELLS`. */
  widths: number[];
  /** Only in a sweep. */
  pointColumns: PointColumn[] | undefined;
  hasResults: boolean;
  /** Counts the Jobs that are filtered out or hidden too. */
  counts: Partial<Record<State, number>>;
  hiddenCount: number;
};

type ListSource = { jobs: ReadonlyMap<string, JobReport>; lastWords: ReadonlyMap<string, string | undefined> };

/** A filter looks at every Job, also those that are folded or hidden. */
export function listJobs({ jobs, lastWords }: ListSource, query: ListingQuery): JobListing {
  const all = Array.from(jobs.values(), entryOf);
  const inGroup = query.group ? all.filter(({ report }) => groupKeyOf(report) === query.group) : all;
  const rows = query.group ? inGroup : folded(all);
  const group = query.group ?? (rows.length === 1 && rows[0]?.members ? rows[0].key : undefined);
  const counts: JobListing['counts'] = {};
  for (const { state } of rows.flatMap(jobsOf)) counts[state] = (counts[state] ?? 0) + 1;

  const patterns = query.filter.split(' ').filter(Boolean).map(searchPattern);
  // With a single namespace, matching on it would match every Job.
  const manyNamespaces = all.some(({ report }) => report.namespace !== all[0]?.report.namespace);
  const matches = ({ key, searchText, report }: ListEntry, pattern: RegExp): boolean =>
    hasMatch(searchText, pattern) ||
    hasMatch(lastWords.get(key) ?? '', pattern) ||
    (manyNamespaces && hasMatch(report.namespace, pattern));
  const isHidden = (entry: ListEntry): boolean =>
    entry.state === 'failed' && jobsOf(entry).every(({ uid, state }) => state !== 'failed' || query.hidden?.has(uid));
  const candidates = group || !query.isFolded || patterns.length > 0 ? inGroup : rows;
  const shown = candidates.filter((entry) =>
    patterns.length > 0 ? patterns.every((pattern) => matches(entry, pattern)) : !isHidden(entry),
  );
  return {
    entries: sorted(shown, query.order, query.isReversed),
    group,
    widths: CELLS.map((_, column) => shown.reduce((max, { widths }) => Math.max(max, widths[column] ?? 0), 0)),
    pointColumns: group && inGroup[0]?.report.sweep ? pointColumns(inGroup.map(({ report }) => report)) : undefined,
    hasResults: shown.some(({ report, members }) => !members && report.result !== null),
    counts,
    hiddenCount: patterns.length > 0 ? 0 : candidates.length - shown.length,
  };
}

export const jobsOf = ({ members, report }: ListEntry): JobReport[] => members ?? [report];
