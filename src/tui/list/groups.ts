import { typedName } from '../../state/names.ts';
import { isEnd, type JobReport, type State } from '../../state/report.ts';
import { groupBy } from '../../support/group-by.ts';
import { type ListEntry, withCells } from './entry.ts';
import { rankOf } from './order.ts';

/** Problems first, since a narrow window cuts the counts short. */
const COUNT_ORDER: State[] = ['stuck', 'failed', 'running', 'starting', 'queued', 'suspended', 'succeeded', 'deleted'];

/** `NAMESPACE sweep/NAME`, or its owner, as in `NAMESPACE cronjob/NAME`. */
export function groupKeyOf({ namespace, sweep, owner }: JobReport): string | undefined {
  return sweep ? `${namespace} sweep/${sweep.name}` : owner ? `${namespace} ${typedName(owner)}` : undefined;
}

export const groupName = (key: string): string => key.slice(key.indexOf(' ') + 1);

/** One row for the Jobs of each sweep or owner. An owner that has a row of its own, as a JobSet has, stands for them. */
export function folded(entries: readonly ListEntry[]): ListEntry[] {
  const groups = groupBy(entries, ({ report }) => groupKeyOf(report));
  for (const { report } of entries)
    if (report.kind !== 'Job') groups.delete(`${report.namespace} ${typedName(report)}`);
  return [...groups].flatMap(([key, members]) => (key && members.length > 1 ? groupEntry(key, members) : members));
}

function countsOf(members: readonly JobReport[]): string {
  const byState = groupBy(members, ({ state }) => state);
  const present = COUNT_ORDER.filter((state) => byState.has(state));
  return present.map((state) => `${byState.get(state)?.length} ${state}`).join(', ');
}

function groupEntry(key: string, entries: ListEntry[]): ListEntry {
  const members = entries.map(({ report }) => report);
  const active = entries.filter(({ state }) => !isEnd(state));
  const newest = entries.reduce((a, b) => (b.created > a.created ? b : a));
  const mostUrgent = (active.length > 0 ? active : entries).reduce((a, b) => (rankOf(b) < rankOf(a) ? b : a));
  // A CronJob's runs are separate attempts at one task, so a failure counts only until the next run.
  const isCronJob = newest.report.owner?.kind === 'CronJob';
  const lead = isCronJob && active.length === 0 ? newest : mostUrgent;
  const parts = isCronJob ? [lead] : entries;
  const time = (name: 'created' | 'started' | 'finished', pick: typeof Math.min): number =>
    parts.reduce((best, entry) => pick(best || entry[name], entry[name] || best), NaN);
  const sum = (among: ListEntry[], count: (entry: ListEntry) => number): number =>
    among.reduce((total, entry) => total + count(entry), 0);
  const admitted = active.filter(({ state }) => state !== 'queued' && state !== 'suspended');
  const [running, wanted] = [
    sum(active, ({ report }) => report.counts.running),
    sum(active, ({ report }) => report.counts.parallelism),
  ];
  const succeeded = sum(entries, ({ state }) => Number(state === 'succeeded'));
  return {
    ...lead,
    key,
    members,
    ...withCells({
      ...lead.cells,
      name: groupName(key),
      gpus: String(sum(admitted, ({ cells }) => Number(cells.gpus)) || ''),
      pods: active.length > 0 ? `${running}/${wanted}` : '',
      done: isCronJob ? '' : `${succeeded}/${lead.report.sweep?.size ?? members.length}`,
      params: '',
      why: countsOf(members),
    }),
    created: time('created', Math.min),
    started: time('started', Math.min),
    finished: active.length > 0 ? NaN : time('finished', Math.max),
  };
}
