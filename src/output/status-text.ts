import type { ChalkInstance } from 'chalk';
import { formatIndexRanges } from '../support/index-ranges.ts';
import type { QueueUsage } from '../state/queue-usage.ts';
import {
  DETAILS,
  type Attempt,
  type IndexGroup,
  type JobReport,
  type QueueReport,
  type TimelineSpan,
} from '../state/report.ts';
import { counted, listed, printable } from '../support/text.ts';
import { table } from './table.ts';
import { admissionText, paramsText, restartsCell, timeBetween, timelineLabel } from './cells.ts';
import { paintState } from './state-colors.ts';

const LABEL_WIDTH = 10;
const MAX_ROWS = 12;
const MAX_WARNINGS = 5;

/** The answer to "why is my Job not running?" and "why did it fail?". */
export function statusText(report: JobReport, usage: QueueUsage | null, now: number, colors: ChalkInstance): string[] {
  const { state, exitCode, finishedAt, queue } = report;
  const since = finishedAt
    ? `${timeBetween(finishedAt, now)} ago`
    : `for ${timeBetween(report.timeline.at(-1)?.from, now) || '0s'}`;
  const plain = (...texts: (string | false | null)[]): string[] =>
    texts.flatMap((text) => (text ? printable(text) : []));
  const sections: [label: string, lines: string[]][] = [
    [
      'Job',
      plain(`${report.name} in ${report.namespace}${report.submittedBy ? `, submitted by ${report.submittedBy}` : ''}`),
    ],
    ['Params', plain(paramsText(report.params))],
    [
      'Commit',
      plain(report.commit && report.commit.id + (report.commit.hasLocalChanges ? ', with local changes' : '')),
    ],
    ['State', [`${paintState(colors, state)(state)} ${since}${exitCode ? `, exit code ${exitCode}` : ''}`]],
    ['Why', plain(report.message)],
    [
      'Timeline',
      plain(report.timeline.map((span) => spanText(span, now)).join(', '), ...report.attempts.map(attemptText)),
    ],
    ['Queue', queue ? plain(...queueLines(queue, usage)) : []],
    ['Indexes', indexLines(report)],
    ['Pods', report.indexes.length > 0 && report.pods.length > MAX_ROWS ? [] : podLines(report)],
    ['Result', plain(report.result?.trim().slice(0, 500) ?? null)],
    ['Warnings', plain(...warningLines(report, now))],
    ['Next', plain(report.nextStep, commandFor(report))],
  ];
  return sections.flatMap(([label, lines]) =>
    lines.map(
      (line, position) =>
        `${position === 0 ? colors.bold(`${label}:`.padEnd(LABEL_WIDTH)) : ' '.repeat(LABEL_WIDTH)}${line}`,
    ),
  );
}

function spanText(span: TimelineSpan, now: number): string {
  return `${timelineLabel(span)} ${timeBetween(span.from, span.to ?? now)}`;
}

function attemptText(
  { reason, preemptedBy, startedAt, endedAt }: Attempt,
  position: number,
  all: Attempt[],
): string | false {
  if (reason !== 'Preempted' && (position === all.length - 1 || !endedAt)) return false;
  const how = reason === 'Preempted' ? `was preempted${preemptedBy ? ` by ${preemptedBy}` : ''}` : `ended (${reason})`;
  return `attempt ${position + 1} ${how} after ${timeBetween(startedAt, endedAt)}`;
}

function queueLines(queue: QueueReport, usage: QueueUsage | null): string[] {
  const facts = [
    queue.name,
    queue.position !== null &&
      `position ${queue.position}${queue.pendingWorkloads ? ` of ${Math.max(queue.position, queue.pendingWorkloads)}` : ''}`,
    queue.admitted ? admissionText(queue) : queue.clusterQueue && `ClusterQueue ${queue.clusterQueue}`,
    queue.priorityClass && `priority ${queue.priorityClass}`,
    queue.evictions > 0 && counted(queue.evictions, 'eviction'),
  ];
  const used = (usage?.resources ?? []).map(
    ({ flavor, resource, used: amount, quota }) => `${resource} ${amount}${quota ? ` of ${quota}` : ''} (${flavor})`,
  );
  const holders = (usage?.holders ?? []).map(
    ({ name, usage: reserved }) => `${name} (${paramsText(reserved) || 'nothing'})`,
  );
  return [
    facts.filter(Boolean).join(', '),
    ...queue.checks.map(({ name, state, message }) => `check ${name}: ${state}${message ? `, ${message}` : ''}`),
    used.length > 0 ? `in use: ${used.join(', ')}` : '',
    holders.length > 0 ? `reserved by: ${listed(holders)}` : '',
  ];
}

function indexLines({ indexes }: JobReport): string[] {
  const hidden = indexes.length - MAX_ROWS;
  const more = hidden > 0 ? [`and ${counted(hidden, 'more group')}, shown by -o json`] : [];
  return indexes.length > 0 ? [...table(indexes.slice(0, MAX_ROWS).map(indexRow), { dropEmpty: true }), ...more] : [];
}

function indexRow({ outcome, count, ranges, cause }: IndexGroup): Record<string, string> {
  return {
    OUTCOME: outcome,
    COUNT: String(count),
    INDEXES: formatIndexRanges(ranges, MAX_ROWS),
    WHY: cause ?? '',
  };
}

function podLines({ pods }: JobReport): string[] {
  const rows = pods.slice(-MAX_ROWS).map((pod) => ({
    NAME: pod.name,
    PHASE: pod.deleted && pod.phase === 'Running' ? 'Terminating' : (pod.phase ?? 'Unknown'),
    NODE: pod.node ?? '',
    RESTARTS: restartsCell(pod),
    WHY: pod.message ?? '',
  }));
  const more = pods.length > MAX_ROWS ? [`and ${pods.length - MAX_ROWS} older ones`] : [];
  return rows.length > 0 ? [...table(rows, { dropEmpty: true }), ...more] : [];
}

function warningLines({ events }: JobReport, now: number): string[] {
  return events
    .filter(({ type }) => type === 'Warning')
    .slice(-MAX_WARNINGS)
    .map(
      ({ time, object, reason, message, count }) =>
        `${timeBetween(time, now)} ago, ${object}: ${reason}${count > 1 ? ` (${count} times)` : ''}: ${message}`,
    );
}

function commandFor(report: JobReport): string | false {
  const { state, name, namespace, failedIndexes, pods } = report;
  const job = `${name} -n ${namespace}`;
  if (failedIndexes.length > 0 && report[DETAILS]?.canRerunFailedIndexes)
    return `Run the failed indexes again: kubectl kjob run --from job/${job} --only-failed`;
  if (state === 'failed') return pods.length > 0 && `Read its logs: kubectl kjob logs ${job}`;
  return ['queued', 'starting', 'running'].includes(state) && `Follow it: kubectl kjob watch ${job}`;
}
