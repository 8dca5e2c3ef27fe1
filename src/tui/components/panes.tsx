import type { ReactNode } from 'react';
import { isEnd, type JobReport } from '../../state/report.ts';
import { formatCount } from '../../support/text.ts';
import type { JobUi, PageUi, ViewState } from '../model/ui.ts';
import { eventLines } from '../pane/documents.ts';
import { span, type Spans } from '../pane/spans.ts';
import type { Viewport } from '../pane/viewport.ts';
import { ACCENT, BAD, BOLD, DIM, GOOD, WARNING } from '../theme.ts';
import { Headline } from './headline.tsx';
import { useView } from './hooks.ts';
import { ScrollArea } from './scroll-area.tsx';
import { Rule, Styled, Text } from './text.tsx';

export function LogPane({ job, viewport }: { job: JobUi; viewport: Viewport }): ReactNode {
  const state = useView();
  const { rows, last } = viewport.visible();
  const { first, end } = viewport.document;
  const below = job.pod === undefined && !job.pane.onlyMatches ? end - 1 - last : 0;
  const paused = <Text {...WARNING}>paused{below > 0 && `, ${formatCount(below)} more below`}</Text>;
  const following = isEnd(job.report.state) ? <Text dimColor>at the end</Text> : <Text {...GOOD}>following</Text>;
  const name = <Styled spans={[span('logs', BOLD), span(job.pod ? ` of ${job.pod}` : '', ACCENT)]} />;
  return (
    <>
      <Rule
        title={[name, job.pane.top ? paused : following, ...searchStatus(viewport)]}
        note={first > 0 && <Text dimColor>{formatCount(first)} older lines dropped</Text>}
      />
      <Lines rows={rows.length > 0 ? rows : withoutLogs(job, state)} />
    </>
  );
}

export function Page({ page, viewport }: { page: PageUi; viewport: Viewport }): ReactNode {
  const { rows, first, last } = viewport.visible();
  const { end } = viewport.document;
  return (
    <>
      {'report' in page && <Headline report={page.report} />}
      <Rule
        title={[<Text bold>{page.kind}</Text>, ...searchStatus(viewport)]}
        note={rows.length > 0 && last - first + 1 < end && <Text dimColor>{`${first + 1}-${last + 1} of ${end}`}</Text>}
      />
      <Lines rows={rows} />
    </>
  );
}

function Lines({ rows }: { rows: readonly Spans[] }): ReactNode {
  return (
    <ScrollArea marginLeft={1}>
      {rows.map((spans, row) => (
        <Styled key={row} spans={spans} />
      ))}
    </ScrollArea>
  );
}

/** The horizontal offset and the search, for a pane's title. */
function searchStatus(viewport: Viewport): ReactNode[] {
  const { query, onlyMatches, match, left } = viewport.pane;
  const offset = left > 0 && <Text dimColor>from column {left + 1}</Text>;
  if (query === '') return [offset];
  if (onlyMatches) return [offset, <Styled spans={[span('only lines with ', DIM), span(query, ACCENT)]} />];
  const isFound = match !== undefined || viewport.find(viewport.document.end - 1, -1) !== undefined;
  return [offset, <Styled spans={[span(`/${query}`, ACCENT), span(isFound ? '' : ' not found', BAD)]} />];
}

/** Until there are logs, the pane shows the Job's latest events. */
function withoutLogs(job: JobUi, { store, logs, size: { height } }: ViewState): Spans[] {
  if (logs.end > 0) return [[span(job.pane.onlyMatches ? 'No line matches.' : 'This pod has printed nothing.', DIM)]];
  const canRead = !store.unreadable.has('logs') && !store.unreadable.has('pods');
  const reason = canRead
    ? noLogsReason(job.report)
    : 'No permission to read logs: that needs list pods and get pods/log.';
  const events = height > 3 ? eventLines(job.report).slice(3 - height) : [];
  const heading = events.length > 0 ? [[], [span('Latest events', DIM)]] : [];
  return [[span(reason, DIM)], ...heading, ...events.map(({ gutter, content }) => [...gutter, ...content])];
}

function noLogsReason({ state, queue }: JobReport): string {
  if (queue?.cluster) return `Its pods and their logs are in cluster ${queue.cluster}.`;
  if (isEnd(state)) return 'No logs.';
  return state === 'running' ? 'Nothing printed yet.' : 'Logs show up here once a container starts.';
}
