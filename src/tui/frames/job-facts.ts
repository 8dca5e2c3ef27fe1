import { paramsText } from '../../output/cells.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import { resultOf } from '../model/job-words.ts';
import type { World } from '../model/ui.ts';
import { flowed, indented, joined, paragraph, type Row, rowWidth, spaces, span, spread } from '../text/row.ts';
import { BOLD, DIM, PLAIN } from '../text/style.ts';
import { instant, roughDuration } from '../text/time.ts';
import { admissionFacts, checkFacts } from './admission.ts';
import { ACCENT, BAD, PREEMPTED, stateLabel, WARNING } from './look.ts';
import { causeRows, gridRows, progressRows } from './progress.ts';
import { timelineRows } from './timeline.ts';

const LABEL_WIDTH = 9;

export function headline(report: JobReport, { store, title, now, size }: World): Row {
  const { name, namespace, state, exitCode, attempts } = report;
  const age = roughDuration((instant(report.finishedAt) || now) - instant(report.createdAt));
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
  const place = span(title.context ? `${title.context} / ${namespace}` : namespace, DIM);
  const past = history.length > 0 ? [[span(history.join(', '), PREEMPTED)]] : [];
  const row = joined(left, spaces(2));
  const blame = by ? [span(`${preempted.length > 1 ? ', last' : ''} by ${by}`, PREEMPTED)] : [];
  const right = [
    joined([...past.map((words) => [...words, ...blame]), [place]]),
    joined([...past, [place]]),
    past[0] ?? [span(namespace, DIM)],
  ];
  return spread(row, right.find((one) => rowWidth(row) + rowWidth(one) + 3 <= size.width) ?? [], size.width - 1);
}

/** Everything between the headline and the pods, the most needed first. */
export function factRows(report: JobReport, { store, now, size }: World): Row[] {
  const { state, message, nextStep, queue, sweep } = report;
  const tall = size.height >= 30;
  const width = size.width - 2;
  const room = width - LABEL_WIDTH;
  const text = (row: Row, most: number): Row[] => (rowWidth(row) === 0 ? [] : paragraph(row, room, most));
  const point = sweep ? [[span(`point ${sweep.index} of ${sweep.name} (${sweep.size} points)`, DIM)]] : [];
  const params = report.params ? [[span(paramsText(report.params))]] : [];
  const isTrouble = state === 'stuck' || state === 'failed';
  return [
    ...labelled(
      isEnd(state) ? 'Outcome' : state === 'running' ? 'Note' : 'Why',
      text([span(message, isTrouble ? BAD : PLAIN)], tall ? 4 : 3),
    ),
    ...labelled('Next', text([span(nextStep ?? '', ACCENT)], 2)),
    ...labelled('Timeline', timelineRows(report, now, room)),
    ...labelled('Params', text(joined([...params, ...point]), 2)),
    ...labelled('Result', text([span(resultOf(report))], 2)),
    ...labelled(
      'Kueue',
      queue ? flowed(admissionFacts(report, queue, !store.unreadable.has('workloads')), room, 2) : [],
    ),
    ...labelled('Checks', queue ? flowed(checkFacts(queue), room, 2) : []),
    ...labelled('Progress', progressRows(report, room)),
    ...labelled('Indexes', [...gridRows(report, room, tall ? 4 : 2), ...causeRows(report).slice(0, tall ? 3 : 1)]),
  ];
}

function labelled(label: string, rows: readonly Row[]): Row[] {
  return rows.map((row, at) => indented([span((at === 0 ? label : '').padEnd(LABEL_WIDTH), DIM), ...row]));
}
