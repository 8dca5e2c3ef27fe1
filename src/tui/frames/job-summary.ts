import { paramsText } from '../../output/cells.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import { resultOf } from '../model/job-cells.ts';
import type { ViewContext } from '../model/ui.ts';
import {
  wrapParts,
  indented,
  joined,
  paragraph,
  type ScreenRow,
  rowWidth,
  spaces,
  span,
  justified,
} from '../text/row.ts';
import { BOLD, DIM, PLAIN } from '../text/style.ts';
import { parseTime, formatCoarseDuration } from '../../support/time.ts';
import { admissionDetails, checkDetails } from './admission.ts';
import { ACCENT, BAD, PREEMPTED, stateLabel, WARNING } from './theme.ts';
import { causeRows, gridRows, progressRows } from './progress.ts';
import { timelineRows } from './timeline.ts';

const LABEL_WIDTH = 9;

export function headline(report: JobReport, { store, title, now, size }: ViewContext): ScreenRow {
  const { name, namespace, state, exitCode, attempts } = report;
  const age = formatCoarseDuration((parseTime(report.finishedAt) || now) - parseTime(report.createdAt));
  const left = [
    [span(` ${name}`, BOLD)],
    [stateLabel(state)],
    state === 'failed' && exitCode !== null && [span(`exit code ${exitCode}`, BAD)],
    age !== '' && [span(report.finishedAt ? `after ${age}` : age)],
    !store.jobs.has(report.uid) && [span('no longer listed', WARNING)],
  ].filter((part) => part !== false);
  const preempted = attempts.filter(({ reason }) => reason === 'Preempted');
  const times = ['once', 'twice'][preempted.length - 1] ?? `${preempted.length} times`;
  const by = preempted.at(-1)?.preemptedBy;
  const history = [
    attempts.length > 1 && `attempt ${attempts.length}`,
    preempted.length > 0 && `preempted ${times}`,
  ].filter(Boolean);
  const location = span(title.context ? `${title.context} / ${namespace}` : namespace, DIM);
  const past = history.length > 0 ? [[span(history.join(', '), PREEMPTED)]] : [];
  const row = joined(left, spaces(2));
  const preemptor = by ? [span(`${preempted.length > 1 ? ', last' : ''} by ${by}`, PREEMPTED)] : [];
  const right = [
    joined([...past.map((spans) => [...spans, ...preemptor]), [location]]),
    joined([...past, [location]]),
    past[0] ?? [span(namespace, DIM)],
  ];
  return justified(
    row,
    right.find((candidate) => rowWidth(row) + rowWidth(candidate) + 3 <= size.width) ?? [],
    size.width - 1,
  );
}

/** The rows between the headline and the pods. The most important come first, since a small window cuts the rest. */
export function summaryRows(report: JobReport, { store, now, size }: ViewContext): ScreenRow[] {
  const { state, message, nextStep, queue, sweep } = report;
  const isTall = size.height >= 30;
  const width = size.width - 2;
  const valueWidth = width - LABEL_WIDTH;
  const text = (row: ScreenRow, maxRows: number): ScreenRow[] =>
    rowWidth(row) === 0 ? [] : paragraph(row, valueWidth, maxRows);
  const point = sweep ? [[span(`point ${sweep.index} of ${sweep.name} (${sweep.size} points)`, DIM)]] : [];
  const params = report.params ? [[span(paramsText(report.params))]] : [];
  const isProblem = state === 'stuck' || state === 'failed';
  return [
    ...labelled(
      isEnd(state) ? 'Outcome' : state === 'running' ? 'Note' : 'Why',
      text([span(message, isProblem ? BAD : PLAIN)], isTall ? 4 : 3),
    ),
    ...labelled('Next', text([span(nextStep ?? '', ACCENT)], 2)),
    ...labelled('Timeline', timelineRows(report, now, valueWidth)),
    ...labelled('Params', text(joined([...params, ...point]), 2)),
    ...labelled('Result', text([span(resultOf(report))], 2)),
    ...labelled(
      'Kueue',
      queue ? wrapParts(admissionDetails(report, queue, !store.unreadable.has('workloads')), valueWidth, 2) : [],
    ),
    ...labelled('Checks', queue ? wrapParts(checkDetails(queue), valueWidth, 2) : []),
    ...labelled('Progress', progressRows(report, valueWidth)),
    ...labelled('Indexes', [
      ...gridRows(report, valueWidth, isTall ? 4 : 2),
      ...causeRows(report).slice(0, isTall ? 3 : 1),
    ]),
  ];
}

function labelled(label: string, rows: readonly ScreenRow[]): ScreenRow[] {
  return rows.map((row, index) => indented([span((index === 0 ? label : '').padEnd(LABEL_WIDTH), DIM), ...row]));
}
