import { Box } from 'ink';
import type { ReactNode } from 'react';
import { argumentFor } from '../../state/names.ts';
import type { JobReport } from '../../state/report.ts';
import { formatCoarseDuration, parseTime } from '../../support/time.ts';
import { span, widthOf } from '../pane/spans.ts';
import { BAD, BOLD, DIM, PREEMPTED, STATE_THEME, stateLabel, WARNING } from '../theme.ts';
import { useTicking, useView } from './hooks.ts';
import { Styled } from './text.tsx';

export function Headline({ report }: { report: JobReport }): ReactNode {
  const { store, title, columns } = useView();
  const { namespace, state, exitCode, attempts, createdAt, finishedAt } = report;
  const age = useTicking((now) => formatCoarseDuration((parseTime(finishedAt) || now) - parseTime(createdAt)));
  const left = [
    span(argumentFor(report), BOLD),
    span(`  ${stateLabel(state)}`, STATE_THEME[state].style),
    span(state === 'failed' && exitCode !== null ? `  exit code ${exitCode}` : '', BAD),
    span(age && `  ${finishedAt ? 'after ' : ''}${age}`),
    span(store.jobs.has(report.uid) ? '' : '  no longer listed', WARNING),
  ];
  const preempted = attempts.filter(({ reason }) => reason === 'Preempted');
  const times = ['once', 'twice'][preempted.length - 1] ?? `${preempted.length} times`;
  const past = [attempts.length > 1 && `attempt ${attempts.length}`, preempted.length > 0 && `preempted ${times}`];
  const history = past.filter(Boolean).join(', ');
  const by = preempted.at(-1)?.preemptedBy;
  const location = span(`${history && ' · '}${title.context ? `${title.context} / ` : ''}${namespace}`, DIM);
  const right = [
    [span(`${history}${by ? `${preempted.length > 1 ? ', last' : ''} by ${by}` : ''}`, PREEMPTED), location],
    [span(history, PREEMPTED), location],
    [history ? span(history, PREEMPTED) : span(namespace, DIM)],
  ].find((spans) => widthOf([...left, ...spans]) + 4 <= columns);
  return (
    <Box flexShrink={0} paddingX={1} justifyContent="space-between">
      <Styled spans={left} />
      {right && <Styled spans={right} />}
    </Box>
  );
}
