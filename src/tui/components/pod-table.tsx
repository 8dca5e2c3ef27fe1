import { Box } from 'ink';
import type { ReactNode } from 'react';
import { restartsCell } from '../../output/cells.ts';
import type { PodReport, State } from '../../state/report.ts';
import { textWidth } from '../../support/width.ts';
import { sortPods } from '../model/pods.ts';
import { MAX_POD_SAMPLES } from '../model/store.ts';
import type { JobUi } from '../model/ui.ts';
import { span, type Spans } from '../pane/spans.ts';
import { ACCENT, BAD, BOLD, DIM, PLAIN, STATE_THEME } from '../theme.ts';
import { useView } from './hooks.ts';
import { fitColumns, headingOf, type TableColumn, TableRow } from './table.tsx';
import { Text } from './text.tsx';
import { podUsageText } from './usage.tsx';

const PHASE_STATES: Record<string, State> = {
  Running: 'running',
  Pending: 'starting',
  Failed: 'failed',
  Succeeded: 'succeeded',
};
const COLUMNS: Omit<TableColumn, 'width'>[] = [
  { title: 'POD', minWidth: 24 },
  { title: 'PHASE' },
  { title: 'NODE', minWidth: 12, dropOrder: 1 },
  { title: 'RESTARTS', dropOrder: 3 },
  { title: 'CPU', dropOrder: 2 },
  { title: 'MEMORY', dropOrder: 2 },
  { title: 'WHY', minWidth: 16 },
];
const USAGES = ['cpuCores', 'memoryBytes'] as const;
const MIN_WIDTH_FOR_CHARTS = 110;

/** A heading and a sixth of the window's rows, always including the selected pod. */
export function PodTable({ job }: { job: JobUi }): ReactNode {
  const { store, columns, rows: windowRows } = useView();
  const maxRows = Math.floor(windowRows / 6);
  const pods = sortPods(job.report.pods);
  if (pods.length === 0 || maxRows < 1) return null;
  const count = pods.length > maxRows && maxRows > 1 ? maxRows - 1 : maxRows;
  const first = Math.max(0, pods.findIndex(({ name }) => name === job.pod) - count + 1);
  // With one pod, the Job's own charts say the same.
  const samples = pods.length > 1 ? (store.usage.get(job.report.uid) ?? []).slice(-MAX_POD_SAMPLES) : [];
  const chartWidth = columns >= MIN_WIDTH_FOR_CHARTS ? MAX_POD_SAMPLES : 0;
  const rows = pods.slice(first, first + count).map((pod) => {
    const usage = USAGES.map((name) => span(podUsageText(samples, job.report, pod.name, name, chartWidth), ACCENT));
    return { pod, cells: cellsOf(pod, pod.name === job.pod, usage) };
  });
  const table = COLUMNS.map((column, index) => ({
    ...column,
    width: Math.max(0, ...rows.map(({ cells }) => textWidth(cells[index]?.text ?? ''))),
  }));
  const widths = fitColumns(table, columns - 2);
  return (
    <Box flexDirection="column" flexShrink={0} marginTop={windowRows >= 30 ? 1 : 0}>
      <TableRow margin=" " cells={headingOf(table)} widths={widths} />
      {rows.map(({ pod, cells }, row) => (
        <TableRow key={row} margin={pod.name === job.pod ? '▸' : ' '} cells={cells} widths={widths} />
      ))}
      {count < maxRows && <Text dimColor>{` and ${pods.length - count} more; tab goes through them`}</Text>}
    </Box>
  );
}

function cellsOf(pod: PodReport, isSelected: boolean, usage: Spans): Spans {
  const style = pod.deleted ? DIM : PLAIN;
  const state = PHASE_STATES[pod.phase ?? ''];
  const waiting = pod.containers.find(({ state, reason }) => state === 'waiting' && reason)?.reason;
  return [
    span(pod.name, isSelected ? BOLD : style),
    pod.deleted ? span('Deleted', DIM) : span(pod.phase ?? 'Unknown', state && STATE_THEME[state]?.style),
    span(pod.node ?? '-', style),
    span(restartsCell(pod), style),
    ...usage,
    span(pod.message ?? waiting ?? '', !pod.deleted && (pod.stuck || pod.phase === 'Failed') ? BAD : style),
  ];
}
