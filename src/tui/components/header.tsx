import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { State } from '../../state/report.ts';
import { groupName } from '../list/groups.ts';
import type { JobListing } from '../list/listing.ts';
import { freeQuota } from '../pane/queue-lines.ts';
import { span, type Spans, widthOf } from '../pane/spans.ts';
import { ACCENT, BOLD, COUNTED_STATES, DIM, STATE_THEME } from '../theme.ts';
import { useView } from './hooks.ts';
import { Styled } from './text.tsx';

const MAX_QUOTAS = 12;

/** Where the list is from, and how many Jobs are in each state. */
export function Header({ listing: { counts, group } }: { listing: JobListing }): ReactNode {
  const { title, columns } = useView();
  const name = span('kjob  ', { ...ACCENT, bold: true });
  const scope = [
    span(title.namespace ?? 'all namespaces', BOLD),
    span(title.selector ? `  ${title.selector}` : ''),
    span(group ? `  ${groupName(group)}` : '', { ...ACCENT, bold: true }),
  ];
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

/** Nothing where the quota cannot be read. */
export function FreeQuota(): ReactNode {
  const { queues } = useView().store;
  const parts = queues && 'listing' in queues ? freeQuota(queues.listing).slice(0, MAX_QUOTAS) : [];
  if (parts.length === 0) return null;
  const spans = parts.flatMap((part, index) => [span(index === 0 ? ' free  ' : ' · ', DIM), ...part]);
  return (
    <Box flexShrink={0}>
      <Styled spans={spans} />
    </Box>
  );
}
