import { restartsCell } from '../../output/cells.ts';
import type { JobReport, PodReport } from '../../state/report.ts';
import type { Scrollback } from '../scrollback/scrollback.ts';
import { type ScreenRow, rowWidth, spaces, span } from '../text/row.ts';
import { BOLD, DIM, PLAIN, type Style } from '../text/style.ts';
import { type TableColumn, fitColumns, tableHeading, tableRow } from '../text/table.ts';
import { ACCENT, BAD, STATE_THEME } from './theme.ts';

const PHASE_STYLES: Record<string, Style> = {
  Running: STATE_THEME.running.style,
  Pending: STATE_THEME.starting.style,
  Failed: STATE_THEME.failed.style,
  Succeeded: STATE_THEME.succeeded.style,
};
const COLUMNS: Omit<TableColumn, 'width'>[] = [
  { title: 'POD', minWidth: 24 },
  { title: 'PHASE' },
  { title: 'NODE', minWidth: 12, dropOrder: 1 },
  { title: 'RESTARTS', dropOrder: 2 },
  { title: 'WHY', minWidth: 16 },
];

/** The pods that Tab cycles through: those in the table, then those known only from their logs. */
export function podNames(report: JobReport, logs: Scrollback): string[] {
  const inLogs = [...logs.streams.values()].map(({ origin }) => origin.pod);
  return [...new Set([...sortPods(report.pods).map(({ name }) => name), ...inLogs])];
}

/** A heading and at most `maxRows` rows, always including the selected pod. */
export function podRows(report: JobReport, selected: string | undefined, width: number, maxRows: number): ScreenRow[] {
  const pods = sortPods(report.pods);
  if (pods.length === 0 || maxRows < 1) return [];
  const podCount = pods.length > maxRows && maxRows > 1 ? maxRows - 1 : maxRows;
  const first = Math.max(0, pods.findIndex(({ name }) => name === selected) - podCount + 1);
  const shown = pods.slice(first, first + podCount);
  const cells = shown.map((pod) => cellsOf(pod, pod.name === selected));
  const columns = COLUMNS.map((column, index) => ({
    ...column,
    width: Math.max(1, ...cells.map((row) => rowWidth(row[index] ?? []))),
  }));
  const widths = fitColumns(columns, width - 2);
  const rows = cells.map((row, index) => [
    span(shown[index]?.name === selected ? '▸' : ' ', ACCENT),
    ...tableRow(row, widths),
  ]);
  const more = podCount < maxRows ? [[span(` and ${pods.length - podCount} more; tab goes through them`, DIM)]] : [];
  return [[spaces(1), ...tableHeading(columns, widths)], ...rows, ...more];
}

/** Stuck pods first and deleted ones last; otherwise by index, newest first. */
function sortPods(pods: readonly PodReport[]): PodReport[] {
  const rank = ({ stuck, deleted, phase }: PodReport): number => {
    if (deleted) return 4;
    if (stuck) return 0;
    return phase === 'Succeeded' ? 3 : phase === 'Failed' ? 2 : 1;
  };
  return pods.toReversed().sort((a, b) => rank(a) - rank(b) || (a.index ?? 0) - (b.index ?? 0));
}

function cellsOf(pod: PodReport, isSelected: boolean): ScreenRow[] {
  const style = pod.deleted ? DIM : PLAIN;
  const waiting = pod.containers.find(({ state, reason }) => state === 'waiting' && reason)?.reason;
  return [
    span(pod.name, isSelected ? BOLD : style),
    pod.deleted ? span('Deleted', DIM) : span(pod.phase ?? 'Unknown', PHASE_STYLES[pod.phase ?? ''] ?? PLAIN),
    span(pod.node ?? '-', style),
    span(restartsCell(pod), style),
    span(pod.message ?? waiting ?? '', !pod.deleted && (pod.stuck || pod.phase === 'Failed') ? BAD : style),
  ].map((cell) => [cell]);
}
