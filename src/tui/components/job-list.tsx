import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { State } from '../../state/report.ts';
import { formatCoarseDuration, parseTime } from '../../support/time.ts';
import { CELLS, type JobCells, resultOf } from '../model/job-cells.ts';
import type { JobListing, ListEntry } from '../model/listing.ts';
import type { ViewTitle } from '../model/ui.ts';
import { span, type Spans, widthOf } from '../pane/spans.ts';
import { ACCENT, BAD, BOLD, DIM, PLAIN, STATE_THEME, stateLabel } from '../theme.ts';
import { useView } from './hooks.ts';
import { ScrollArea } from './scroll-area.tsx';
import { fitColumns, headingOf, type TableColumn, TableRow } from './table.tsx';
import { Joined, Paragraph, Rule, Styled, Text } from './text.tsx';

const COUNTED_STATES: State[] = ['running', 'starting', 'queued', 'suspended', 'stuck', 'failed', 'succeeded'];
/** In a narrower window, the WHY column needs the space more. */
const MIN_WIDTH_FOR_DURATION = 130;

export function JobList(): ReactNode {
  const { store, title, size, now, ui, columns, rows } = useView();
  const { list } = ui;
  const listing = store.listing(list.order, list.filter, now);
  const table = columnsOf(listing, title, columns);
  const widths = fitColumns(table, columns - 4);
  const selected = listing.entries[list.index];
  return (
    <>
      <Header counts={listing.counts} />
      {selected && <TableRow margin="   " cells={headingOf(table)} widths={widths} />}
      <ScrollArea>
        {listing.entries.slice(list.top, list.top + size.height).map((entry, row) => (
          <JobRow key={row} entry={entry} widths={widths} isSelected={entry === selected} columns={columns} />
        ))}
        {!selected && <Empty filter={store.jobs.size > 0 ? list.filter : undefined} />}
      </ScrollArea>
      {selected && rows > 8 && <Details entry={selected} count={listing.entries.length} />}
    </>
  );
}

function Header({ counts }: Pick<JobListing, 'counts'>): ReactNode {
  const { title, columns } = useView();
  const name = span('kjob  ', { ...ACCENT, bold: true });
  const scope = [span(title.namespace ?? 'all namespaces', BOLD), span(title.selector ? `  ${title.selector}` : '')];
  const tally = (labelOf: (state: State) => string): Spans =>
    COUNTED_STATES.filter((state) => counts[state]).map((state) =>
      span(`  ${counts[state]} ${labelOf(state)}`, STATE_THEME[state].style),
    );
  const tallies = [
    tally((state) => (state === 'succeeded' ? 'done' : state)),
    tally((state) => STATE_THEME[state].mark),
  ];
  // If space is short, abbreviate the counts before dropping the context's name.
  const [left, right] = [
    [name, span(title.context ? `${title.context} / ` : ''), ...scope],
    [name, ...scope],
  ]
    .flatMap((spans) => tallies.map((counted) => [spans, counted] as const))
    .find((both) => widthOf(both.flat()) + 2 <= columns) ?? [[name, ...scope], []];
  return (
    <Box flexShrink={0} paddingX={1} justifyContent="space-between">
      <Styled spans={left} />
      <Styled spans={right} />
    </Box>
  );
}

function columnsOf({ widths, entries }: JobListing, title: ViewTitle, windowWidth: number): TableColumn[] {
  const hasResults = entries.some(({ report }) => report.result !== null);
  const widest = (name: keyof JobCells): number => widths[CELLS.indexOf(name)] ?? 0;
  return [
    { title: 'NAMESPACE', width: title.namespace === undefined ? widest('namespace') : 0, minWidth: 10 },
    { title: 'NAME', width: widest('name'), minWidth: 20 },
    { title: 'STATE', width: widest('state') + 2 },
    { title: 'QUEUE', width: widest('queue'), minWidth: 14, dropOrder: 3 },
    { title: 'PODS', width: widest('pods'), dropOrder: 4 },
    { title: 'DONE', width: widest('done'), dropOrder: 5 },
    { title: 'AGE', width: 5, dropOrder: 2 },
    { title: 'DURATION', width: windowWidth >= MIN_WIDTH_FOR_DURATION ? 8 : 0, dropOrder: 6 },
    { title: 'PARAMS', width: Math.min(40, widest('params')), minWidth: 16, dropOrder: 1 },
    { title: hasResults ? 'RESULT OR WHY' : 'WHY', width: Math.max(1, widest('why')), minWidth: 24 },
  ];
}

type JobRowProps = { entry: ListEntry; widths: number[]; isSelected: boolean; columns: number };

function JobRow({ entry, widths, isSelected, columns }: JobRowProps): ReactNode {
  const { report, cells, created, finished } = entry;
  const { state } = report;
  const started = parseTime(report.startedAt);
  const style = state === 'succeeded' || state === 'deleted' ? DIM : PLAIN;
  const needsAttention = state === 'stuck' || state === 'failed' || (state === 'running' && entry.hasStuckPod);
  const row = [
    ...[cells.namespace, cells.name].map((text) => span(text, style)),
    span(stateLabel(state), STATE_THEME[state].style),
    ...[cells.queue, cells.pods, cells.done].map((text) => span(text, style)),
    { text: '', style, since: created },
    finished ? span(formatCoarseDuration(finished - started), style) : { text: '', style, since: started },
    span(cells.params),
    span(cells.why, needsAttention ? BAD : report.result === null ? style : PLAIN),
  ];
  // The highlight replaces the row's colours, except red, which must not be missed.
  const highlight = isSelected ? { style: needsAttention ? BAD : PLAIN, width: columns } : undefined;
  return <TableRow margin={isSelected ? ' ▸ ' : '   '} cells={row} widths={widths} highlight={highlight} />;
}

/** What does not fit in the selected Job's row. */
function Details({ entry: { report, cells }, count }: { entry: ListEntry; count: number }): ReactNode {
  const { ui, rows } = useView();
  const { list } = ui;
  const filter = list.filter && <Text {...ACCENT}>/{list.filter}</Text>;
  const position = <Text dimColor>{`${list.index + 1} of ${count}, by ${list.order}`}</Text>;
  const point = [cells.params, report.result && `result ${resultOf(report)}`].filter(Boolean).join(' · ');
  return (
    <Box flexDirection="column" flexShrink={0} height={rows > 16 ? 4 : 1} overflowY="hidden">
      <Rule title={[<Text bold>{report.name}</Text>]} note={<Joined parts={[filter, position]} />} />
      <Box flexDirection="column" flexShrink={0} paddingX={1}>
        <Paragraph maxRows={3 - [point, report.nextStep].filter(Boolean).length}>{report.message}</Paragraph>
        <Text>{point}</Text>
        {report.nextStep && <Styled spans={[span('→ ', ACCENT), span(report.nextStep)]} />}
      </Box>
    </Box>
  );
}

function Empty({ filter }: { filter: string | undefined }): ReactNode {
  return (
    <Box flexDirection="column" marginTop={1} marginLeft={3}>
      <Text>{filter ? `No Job matches "${filter}".` : 'No Jobs here yet. They show up as they are created.'}</Text>
      <Text dimColor>{filter ? 'Esc clears the filter.' : 'kubectl kjob run --image IMAGE -- COMMAND'}</Text>
    </Box>
  );
}
