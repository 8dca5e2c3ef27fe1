import { compareCells } from '../../results/sort.ts';
import type { State } from '../../state/report.ts';
import type { ListEntry } from './entry.ts';
import { fieldsOfPoint } from './points.ts';

export const SORT_ORDERS = ['attention', 'newest', 'name', 'queue'];

/** All that has ended comes last, or a day's failures would push the running Jobs off the screen. */
const BY_ATTENTION: State[] = ['stuck', 'running', 'starting', 'queued', 'suspended', 'failed', 'succeeded', 'deleted'];
const LAST = Number.MAX_SAFE_INTEGER;

export const rankOf = ({ state, isStuck }: ListEntry): number => (isStuck ? 0 : BY_ATTENTION.indexOf(state));

/** `order` is one of `SORT_ORDERS`, or a column of a sweep's points. */
export function sorted(entries: readonly ListEntry[], order: string, isReversed: boolean): ListEntry[] {
  if (!SORT_ORDERS.includes(order)) {
    const cellOf = ({ report }: ListEntry): unknown => fieldsOfPoint(report).get(order)?.value;
    return sorted(entries, 'name', false).sort((a, b) => compareCells(cellOf(a), cellOf(b), isReversed));
  }
  // A sweep's Jobs stay together and in order, by sorting them all at the creation time of the first.
  const sweeps = new Map<string, number>();
  for (const { report, created } of entries) {
    if (report.sweep) sweeps.set(report.sweep.name, Math.min(created, sweeps.get(report.sweep.name) ?? created));
  }
  const byState = order === 'attention' || order === 'queue';
  const keyed = entries.map((entry) => {
    const { queue, sweep } = entry.report;
    const time = (sweep && sweeps.get(sweep.name)) ?? ((byState && entry.finished) || entry.created);
    return {
      entry,
      queue: order === 'queue' ? (queue?.name ?? '~') : '',
      rank: byState ? rankOf(entry) : 0,
      position: byState ? (queue?.position ?? LAST) : 0,
      time: order === 'name' ? 0 : time || 0,
    };
  });
  keyed.sort(
    (a, b) =>
      compare(a.queue, b.queue) ||
      a.rank - b.rank ||
      a.position - b.position ||
      b.time - a.time ||
      compare(a.entry.sortName, b.entry.sortName),
  );
  return (isReversed ? keyed.reverse() : keyed).map(({ entry }) => entry);
}

const compare = (a: string, b: string): number => (a === b ? 0 : a < b ? -1 : 1);
