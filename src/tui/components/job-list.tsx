import { Box } from 'ink';
import type { ReactNode } from 'react';
import { commandText } from '../../output/cells.ts';
import { usageText } from '../../output/usage-text.ts';
import { counted } from '../../support/text.ts';
import { type ListEntry, MAX_CELL_LENGTH, resultOf } from '../list/entry.ts';
import { type JobListing, jobsOf } from '../list/listing.ts';
import { columnLabel } from '../list/points.ts';
import { span } from '../pane/spans.ts';
import { ACCENT, BAD, PLAIN, WARNING } from '../theme.ts';
import { FreeQuota, Header } from './header.tsx';
import { useView } from './hooks.ts';
import { jobColumns, lastWordsOf } from './job-columns.ts';
import { ScrollArea } from './scroll-area.tsx';
import { fitColumns, headingOf, TableRow } from './table.tsx';
import { Joined, Paragraph, Rule, Styled, Text } from './text.tsx';

export function JobList(): ReactNode {
  const view = useView();
  const { store, size, ui, columns, rows } = view;
  const { top, index, marked } = ui.list;
  const listing = store.listing(ui.list);
  const table = jobColumns(listing, view, columns);
  const widths = fitColumns(table, columns - 4);
  const selected = listing.entries[index];

  function rowOf(entry: ListEntry, key: number): ReactNode {
    const isMarked = marked.size > 0 && jobsOf(entry).every(({ uid }) => marked.has(uid));
    const cells = table.map((column, at) => (widths[at] ? column.cell(entry) : span('')));
    // The highlight replaces the row's colours, except red, which must not be missed.
    const style = entry.isStuck || entry.state === 'failed' ? BAD : PLAIN;
    return (
      <TableRow
        key={key}
        margin={`${isMarked ? '*' : ' '}${entry === selected ? '▸' : ' '} `}
        cells={isMarked ? cells.map((cell) => ({ ...cell, style: { ...WARNING, bold: true } })) : cells}
        widths={widths}
        highlight={entry === selected ? { style: isMarked ? WARNING : style, width: columns } : undefined}
      />
    );
  }

  return (
    <>
      <Header listing={listing} />
      {rows > 10 && <FreeQuota />}
      {selected && <TableRow margin="   " cells={headingOf(table)} widths={widths} />}
      <ScrollArea>
        {selected ? listing.entries.slice(top, top + size.height).map(rowOf) : <Empty listing={listing} />}
      </ScrollArea>
      {selected && rows > 8 && <Details entry={selected} listing={listing} />}
    </>
  );
}

/** What does not fit in the selected row. */
function Details({ entry, listing }: { entry: ListEntry; listing: JobListing }): ReactNode {
  const { store, ui, rows } = useView();
  const { filter, index, order, isReversed, marked } = ui.list;
  const { report, cells, members } = entry;
  const notes = [
    filter && <Text {...ACCENT}>/{filter}</Text>,
    marked.size > 0 && <Text {...WARNING}>{marked.size} marked</Text>,
    listing.hiddenCount > 0 && <Text dimColor>{listing.hiddenCount} hidden</Text>,
    <Text
      dimColor
    >{`${index + 1} of ${listing.entries.length}, by ${columnLabel(order)}${isReversed ? ', reversed' : ''}`}</Text>,
  ];
  const why = [report.message, lastWordsOf(entry, store)].filter(Boolean).join(': ');
  const sample = report.state === 'running' && store.usage.get(report.uid)?.at(-1);
  const usage = sample && usageText(sample.total, report.requests, sample.pods.length);
  const facts = members
    ? [`${counted(members.length, 'Job')}: ${cells.why}`]
    : [cells.params, report.result && `result ${resultOf(report)}`, store.forwards.get(entry.key), usage];
  const summary = facts.filter(Boolean).join(' · ');
  const nextStep = members ? 'Enter lists them.' : report.nextStep;
  return (
    <Box flexDirection="column" flexShrink={0} height={rows > 16 ? 4 : 1} overflowY="hidden">
      <Rule title={[<Text bold>{cells.name}</Text>]} note={<Joined parts={notes} />} />
      <Box flexDirection="column" flexShrink={0} paddingX={1}>
        <Paragraph maxRows={3 - [summary, nextStep].filter(Boolean).length}>
          {members && why ? `${report.name}: ${why}` : why}
        </Paragraph>
        <Text>{summary}</Text>
        {nextStep && <Styled spans={[span('→ ', ACCENT), span(nextStep)]} />}
        {!members && <Text dimColor>{commandText(report.command).slice(0, MAX_CELL_LENGTH)}</Text>}
      </Box>
    </Box>
  );
}

function Empty({ listing: { hiddenCount } }: { listing: JobListing }): ReactNode {
  const { filter, group } = useView().ui.list;
  const [what, next] = filter
    ? [`No Job matches "${filter}".`, 'Esc clears the filter.']
    : hiddenCount > 0
      ? ['Every Job here has failed, and is hidden.', 'H shows them.']
      : group
        ? ['None of its Jobs is left.', 'Esc goes back.']
        : ['No Jobs here yet. They show up as they are created.', 'kubectl kjob run --image IMAGE -- COMMAND'];
  return (
    <Box flexDirection="column" marginTop={1} marginLeft={3}>
      <Text>{what}</Text>
      <Text dimColor>{next}</Text>
    </Box>
  );
}
