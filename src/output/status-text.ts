import type { ChalkInstance } from 'chalk';
import { argumentFor, typedName } from '../state/names.ts';
import type { QueueUsage } from '../state/queue-usage.ts';
import { DETAILS, type Attempt, type JobReport, type QueueReport, type TimelineSpan } from '../state/report.ts';
import { counted, printable } from '../support/text.ts';
import { truncate, wrapWords } from '../support/width.ts';
import { admissionText, commandText, paramsText, timeBetween, timelineLabel } from './cells.ts';
import { paintState } from './state-colors.ts';
import { indexTable, podTable, queueTables } from './status-tables.ts';
import { requestsText, usageText } from './usage-text.ts';

const LABEL_WIDTH = 10;
const MIN_TEXT_WIDTH = 30;
const MAX_WARNINGS = 5;
const MAX_COMMAND_LINES = 6;
const MAX_COMMAND_WIDTH = 600;

export type StatusFacts = {
  report: JobReport;
  queueUsage: QueueUsage | null;
  /** The end of a failed container's log. */
  log?: { pod: string; container: string; lines: string[] };
  now: number;
};

export type StatusTextOptions = {
  colors: ChalkInstance;
  /** That of the terminal. Sentences are wrapped to it, and commands and log lines are left whole. */
  width?: number;
  withClusterArgs?: (text: string) => string;
};

type Optional = string | false | null | undefined;

/** The answer to "why is my Job not running?" and "why did it fail?". */
export function statusText({ report, queueUsage, log, now }: StatusFacts, options: StatusTextOptions): string[] {
  const { colors, withClusterArgs = String } = options;
  const { state, exitCode, finishedAt, queue } = report;
  const width = options.width && Math.max(MIN_TEXT_WIDTH, options.width - LABEL_WIDTH);
  const since = finishedAt
    ? `${timeBetween(finishedAt, now)} ago`
    : `for ${timeBetween(report.timeline.at(-1)?.from, now) || '0s'}`;
  const plain = (...texts: Optional[]): string[] => texts.flatMap((text) => (text ? printable(text) : []));
  const prose = (...texts: Optional[]): string[] =>
    plain(...texts).flatMap((text) => {
      if (text.includes('kubectl ')) return withClusterArgs(text);
      return width ? wrapWords(text, width) : text;
    });
  const sections: [label: string, lines: string[]][] = [
    [
      report.kind,
      prose(`${report.name} in ${report.namespace}${report.submittedBy ? `, submitted by ${report.submittedBy}` : ''}`),
    ],
    ['Owner', plain(report.owner && typedName(report.owner))],
    ['Params', plain(paramsText(report.params))],
    ['Image', plain(report.image)],
    ['Command', commandLines(report.command)],
    [
      'Commit',
      plain(report.commit && report.commit.id + (report.commit.hasLocalChanges ? ', with local changes' : '')),
    ],
    ['Requests', prose(requestsLine(report))],
    ['Using', prose(usageLine(report))],
    ['State', [`${paintState(colors, state)(state)} ${since}${exitCode ? `, exit code ${exitCode}` : ''}`]],
    ['Why', prose(report.message)],
    ['Log', log ? logLines(log, colors) : []],
    [
      'Timeline',
      prose(report.timeline.map((span) => spanText(span, now)).join(', '), ...report.attempts.map(attemptText)),
    ],
    ['Queue', queue ? [...prose(...queueLines(queue)), ...(queueUsage ? queueTables(queueUsage) : [])] : []],
    ['Indexes', indexTable(report).map(withClusterArgs)],
    ['Pods', podTable(report, width).map(withClusterArgs)],
    ['Result', plain(truncate(printable(report.result?.trim() ?? ''), 500))],
    ['Warnings', prose(...warningLines(report, now))],
    ['Next', prose(report.nextStep, ...commandsFor(report))],
  ];
  return sections.flatMap(([label, lines]) =>
    lines.map(
      (line, position) =>
        `${position === 0 ? colors.bold(`${label}:`.padEnd(LABEL_WIDTH)) : ' '.repeat(LABEL_WIDTH)}${line}`,
    ),
  );
}

function commandLines(command: readonly string[]): string[] {
  const all = command.length > 0 ? commandText(command).split('\n').map(printable) : [];
  const shown = all.slice(0, MAX_COMMAND_LINES).map((line) => truncate(line, MAX_COMMAND_WIDTH));
  return all.every((line, index) => line === shown[index]) ? shown : [...shown, '(-o json has the whole command)'];
}

function requestsLine({ requests, counts, [DETAILS]: details }: JobReport): string {
  const total = details?.totalRequests;
  const text = requestsText(total ?? requests);
  const pods = total ? `${counts.parallelism} pods together` : `each of ${counts.parallelism} pods`;
  return text && counts.parallelism > 1 ? `${text}, for ${pods}` : text;
}

function usageLine({ usage, requests, pods, [DETAILS]: details }: JobReport): Optional {
  const podCount = pods.filter((pod) => pod.usage).length;
  const total = details?.totalRequests;
  return (
    usage &&
    `${total ? usageText(usage, total) : usageText(usage, requests, podCount)}${podCount > 1 ? `, in ${podCount} pods together` : ''}`
  );
}

function logLines({ pod, container, lines }: NonNullable<StatusFacts['log']>, colors: ChalkInstance): string[] {
  if (lines.length === 0) return [];
  const quoted = lines.map((line) => `${colors.dim('|')} ${printable(line)}`.trimEnd());
  return [printable(`the last lines of ${pod}/${container}`), ...quoted];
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
  if (reason === 'Restarted')
    return `attempt ${position + 1} failed, and was restarted after ${timeBetween(startedAt, endedAt)}`;
  const how = reason === 'Preempted' ? `was preempted${preemptedBy ? ` by ${preemptedBy}` : ''}` : `ended (${reason})`;
  return `attempt ${position + 1} ${how} after ${timeBetween(startedAt, endedAt)}`;
}

function queueLines(queue: QueueReport): string[] {
  const facts = [
    queue.name,
    queue.position !== null &&
      `position ${queue.position}${queue.pendingWorkloads ? ` of ${Math.max(queue.position, queue.pendingWorkloads)}` : ''}`,
    queue.admitted ? admissionText(queue) : queue.clusterQueue && `ClusterQueue ${queue.clusterQueue}`,
    queue.priorityClass && `priority ${queue.priorityClass}`,
    queue.evictions > 0 && counted(queue.evictions, 'eviction'),
  ];
  return [
    facts.filter(Boolean).join(', '),
    ...queue.checks.map(({ name, state, message }) => `check ${name}: ${state}${message ? `, ${message}` : ''}`),
  ];
}

/** That the retries ran out adds nothing to a container's failure. */
function warningLines({ events, culprit }: JobReport, now: number): string[] {
  return events
    .filter(
      ({ type, reason }) =>
        type === 'Warning' && !(culprit && (reason === 'BackoffLimitExceeded' || reason === 'ReachedMaxRestarts')),
    )
    .slice(-MAX_WARNINGS)
    .map(
      ({ time, object, reason, message, count }) =>
        `${timeBetween(time, now)} ago, ${object}: ${reason}${count > 1 ? ` (${count} times)` : ''}: ${message}`,
    );
}

function commandsFor(report: JobReport): Optional[] {
  const { state, kind, namespace, failedIndexes, pods } = report;
  const { canRerunFailedIndexes, moreMemoryFlags } = report[DETAILS] ?? {};
  const job = `${argumentFor(report)} -n ${namespace}`;
  const runAgain = `kubectl kjob run --from job/${job}${moreMemoryFlags ? ` ${moreMemoryFlags}` : ''}`;
  if (failedIndexes.length > 0 && canRerunFailedIndexes)
    return [`Run the failed indexes again: ${runAgain} --only-failed`];
  if (state === 'failed')
    return [
      kind === 'Job' && moreMemoryFlags && `Try that: ${runAgain}`,
      pods.length > 0 && `Read its logs: kubectl kjob logs ${job}`,
    ];
  return [['queued', 'starting', 'running'].includes(state) && `Follow it: kubectl kjob watch ${job}`];
}
