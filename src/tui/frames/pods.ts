import type { JobReport, PodReport } from '../../state/report.ts';
import type { Scrollback } from '../scrollback/scrollback.ts';
import { type Row, rowWidth, spaces, span } from '../text/row.ts';
import { BOLD, DIM, PLAIN, type Style } from '../text/style.ts';
import { type Column, fitColumns, tableHeading, tableRow } from '../text/table.ts';
import { ACCENT, BAD, GOOD, LOOK } from './look.ts';

const PHASES: Record<string, Style> = { Running: GOOD, Pending: ACCENT, Failed: BAD, Succeeded: LOOK.succeeded.style };
const COLUMNS: Omit<Column, 'width'>[] = [
  { title: 'POD', least: 24 },
  { title: 'PHASE' },
  { title: 'NODE', least: 12, spare: 1 },
  { title: 'RESTARTS', spare: 2 },
  { title: 'WHY', least: 16 },
];

/** What Tab goes through: the pods as the table has them, then those that only their logs remember. */
export function podNames(report: JobReport, logs: Scrollback): string[] {
  const inLogs = [...logs.streams.values()].map(({ origin }) => origin.pod);
  return [...new Set([...inOrder(report.pods).map(({ name }) => name), ...inLogs])];
}

/** A heading and at most `most` pods, the selected one among them. */
export function podRows(report: JobReport, selected: string | undefined, width: number, most: number): Row[] {
  const pods = inOrder(report.pods);
  if (pods.length === 0 || most < 1) return [];
  const room = pods.length > most && most > 1 ? most - 1 : most;
  const first = Math.max(0, pods.findIndex(({ name }) => name === selected) - room + 1);
  const shown = pods.slice(first, first + room);
  const cells = shown.map((pod) => cellsOf(pod, pod.name === selected));
  const columns = COLUMNS.map((column, at) => ({
    ...column,
    width: Math.max(1, ...cells.map((row) => rowWidth(row[at] ?? []))),
  }));
  const widths = fitColumns(columns, width - 2);
  const rows = cells.map((row, at) => [
    span(shown[at]?.name === selected ? '▸' : ' ', ACCENT),
    ...tableRow(row, widths),
  ]);
  const more = room < most ? [[span(` and ${pods.length - room} more; tab goes through them`, DIM)]] : [];
  return [[spaces(1), ...tableHeading(columns, widths)], ...rows, ...more];
}

/** Those that need attention first, and otherwise by index, the newest first. */
function inOrder(pods: readonly PodReport[]): PodReport[] {
  const rank = ({ stuck, deleted, phase }: PodReport): number => {
    if (deleted) return 4;
    if (stuck) return 0;
    return phase === 'Succeeded' ? 3 : phase === 'Failed' ? 2 : 1;
  };
  return pods.toReversed().sort((a, b) => rank(a) - rank(b) || (a.index ?? 0) - (b.index ?? 0));
}

function cellsOf(pod: PodReport, isSelected: boolean): Row[] {
  const style = pod.deleted ? DIM : PLAIN;
  const restarts = pod.containers.reduce((sum, container) => sum + container.restarts, 0);
  const waiting = pod.containers.find(({ state, reason }) => state === 'waiting' && reason)?.reason;
  return [
    span(pod.name, isSelected ? BOLD : style),
    pod.deleted ? span('Deleted', DIM) : span(pod.phase ?? 'Unknown', PHASES[pod.phase ?? ''] ?? PLAIN),
    span(pod.node ?? '-', style),
    span(String(restarts), style),
    span(pod.message ?? waiting ?? '', !pod.deleted && (pod.stuck || pod.phase === 'Failed') ? BAD : style),
  ].map((cell) => [cell]);
}
