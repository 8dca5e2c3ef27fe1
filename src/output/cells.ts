import { durationMs } from '../state/attempt-totals.ts';
import { DETAILS, type JobReport, type PodReport, type QueueReport, type TimelineSpan } from '../state/report.ts';
import { formatDuration } from '../support/duration.ts';
import { printable, shellQuote } from '../support/text.ts';
import { parseTime } from '../support/time.ts';
import { truncate } from '../support/width.ts';

const RESULT_WIDTH = 48;

/** Empty if either time is unknown. */
export function timeBetween(from: string | null | undefined, to: string | number | null | undefined): string {
  const ms = (typeof to === 'number' ? to : parseTime(to)) - parseTime(from);
  return Number.isNaN(ms) ? '' : formatDuration(ms);
}

export function durationCell(report: JobReport, now: number): string {
  const ms = durationMs(report, now);
  return ms === undefined ? '' : formatDuration(ms);
}

export const queueCell = (queue: QueueReport | null): string =>
  queue ? `${queue.name}${queue.position === null ? '' : ` #${queue.position}`}` : '';

/** Running pods out of the parallelism. Once the Job has ended, succeeded pods out of the completions. */
export function podsCell({ counts, finishedAt }: JobReport): string {
  if (finishedAt === null) return `${counts.running}/${counts.parallelism}`;
  return `${counts.succeeded}/${counts.completions ?? counts.parallelism}`;
}

export const restartsCell = ({ containers }: PodReport): string =>
  String(containers.reduce((sum, { restarts }) => sum + restarts, 0));

export const timelineLabel = ({ state, to }: TimelineSpan): string => (state === 'running' && to ? 'ran' : state);

export const paramsText = (params: Record<string, string> | null | undefined): string =>
  Object.entries(params ?? {})
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');

/** Of all the pods that can run at once. Empty for none. */
export const gpusCell = ({ requests, counts, [DETAILS]: details }: JobReport): string =>
  String((details?.totalRequests?.gpus ?? requests.gpus * counts.parallelism) || '');

export const resultCell = (result: string): string => truncate(printable(result.trim()), RESULT_WIDTH);

export const flavorCell = ({ queue }: JobReport): string => queue?.flavors.join(',') ?? '';

/** As a shell would take it. It may have several lines, and is not yet printable. */
export const commandText = (command: readonly string[]): string => command.map(shellQuote).join(' ');

/** `2 of 4 pods`. Empty unless Kueue admitted fewer pods than were requested. */
export function partialAdmissionText({ admittedPods, requestedPods }: QueueReport): string {
  const isPartial = admittedPods !== null && requestedPods !== null && admittedPods < requestedPods;
  return isPartial ? `${admittedPods} of ${requestedPods} pods` : '';
}

export function admissionText(queue: QueueReport): string {
  const { clusterQueue, flavors, cluster } = queue;
  const partial = partialAdmissionText(queue);
  return [
    `admitted${clusterQueue ? ` by ${clusterQueue}` : ''}`,
    flavors.length > 0 && `(${flavors.join(', ')})`,
    partial && `with ${partial}`,
    cluster && `on cluster ${cluster}`,
  ]
    .filter(Boolean)
    .join(' ');
}
