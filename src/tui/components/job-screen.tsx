import { Box } from 'ink';
import type { ReactNode } from 'react';
import { commandText, paramsText } from '../../output/cells.ts';
import { requestsText } from '../../output/usage-text.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import { MAX_CELL_LENGTH, resultOf } from '../list/entry.ts';
import type { JobUi } from '../model/ui.ts';
import type { Viewport } from '../pane/viewport.ts';
import { ACCENT, BAD, PLAIN } from '../theme.ts';
import { Admission } from './admission.tsx';
import { Headline } from './headline.tsx';
import { useView } from './hooks.ts';
import { LogPane } from './panes.tsx';
import { PodTable } from './pod-table.tsx';
import { Progress } from './progress.tsx';
import { LABEL_WIDTH, TextField } from './text.tsx';
import { Timeline } from './timeline.tsx';
import { UsageCharts } from './usage.tsx';

/** The logs always get at least this share of the window. */
const LOG_SHARE = 0.35;

export function JobScreen({ job, viewport }: { job: JobUi; viewport: Viewport }): ReactNode {
  const { store, rows } = useView();
  const maxHeight = job.zoomed ? 0 : rows - 3 - Math.floor(rows * LOG_SHARE);
  return (
    <>
      <Headline report={job.report} />
      {maxHeight > 0 && (
        <Box flexDirection="column" flexShrink={0} maxHeight={maxHeight} overflowY="hidden">
          <Summary report={job.report} />
          {!store.unreadable.has('pods') && <PodTable job={job} />}
        </Box>
      )}
      <LogPane job={job} viewport={viewport} />
    </>
  );
}

/** The most important fields come first, since a small window cuts the rest. */
function Summary({ report }: { report: JobReport }): ReactNode {
  const { store, columns, rows } = useView();
  const { state, message, nextStep, queue, sweep, commit } = report;
  const [width, isTall] = [columns - 2 - LABEL_WIDTH, rows >= 30];
  const point = sweep && `point ${sweep.index} of ${sweep.name} (${sweep.size} points)`;
  const code = commit && `commit ${commit.id.slice(0, 7)}${commit.hasLocalChanges ? ', with local changes' : ''}`;
  const label = isEnd(state) ? 'Outcome' : state === 'running' ? 'Note' : 'Why';
  const style = state === 'stuck' || state === 'failed' ? BAD : PLAIN;
  return (
    <Box flexDirection="column" paddingX={1} overflowY="hidden">
      <TextField label={label} maxRows={isTall ? 4 : 3} {...style}>
        {message}
      </TextField>
      <TextField label="Next" {...ACCENT}>
        {nextStep}
      </TextField>
      <TextField label="Ports" {...ACCENT}>
        {store.forwards.get(report.uid)}
      </TextField>
      <Timeline timeline={report.timeline} width={width} />
      <TextField label="Params">{[paramsText(report.params), point].filter(Boolean).join(' · ')}</TextField>
      <TextField label="Result">{resultOf(report)}</TextField>
      {queue && <Admission queue={queue} hasEnded={isEnd(state)} />}
      <Progress report={report} width={width} isTall={isTall} />
      <UsageCharts report={report} width={width} />
      <TextField label="Pods">{store.unreadable.has('pods') && 'no permission to list pods'}</TextField>
      <TextField label="Command" maxRows={isTall ? 2 : 1}>
        {commandText(report.command).slice(0, MAX_CELL_LENGTH)}
      </TextField>
      <TextField label="Image" maxRows={1}>
        {[report.image, code, requestsText(report.requests)].filter(Boolean).join(' · ')}
      </TextField>
    </Box>
  );
}
