import type { ChalkInstance } from 'chalk';
import type { OptionalSource } from '../events/events.ts';
import type { JobReport, QueueReport, State } from '../state/report.ts';
import { formatDuration } from '../support/duration.ts';
import { listed } from '../support/text.ts';

const TONES = {
  queued: 'yellow',
  suspended: 'yellow',
  starting: 'cyan',
  running: 'cyan',
  stuck: 'red',
  succeeded: 'green',
  failed: 'red',
  deleted: 'red',
} as const satisfies Record<State, string>;

export const paintState = (colors: ChalkInstance, state: State | null): ((text: string) => string) =>
  state === null ? colors.red : colors[TONES[state]];

/** Empty where either time is unknown. */
export function timeBetween(from: string | null | undefined, to: string | number | null | undefined): string {
  const ms = (typeof to === 'number' ? to : Date.parse(to ?? '')) - Date.parse(from ?? '');
  return Number.isNaN(ms) ? '' : formatDuration(ms);
}

export const queueCell = (queue: QueueReport | null): string =>
  queue ? `${queue.name}${queue.position === null ? '' : ` #${queue.position}`}` : '';

/** Running of those that can run at once; for a Job that has ended, succeeded of those that had to. */
export function podsCell({ counts, finishedAt }: JobReport): string {
  if (finishedAt === null) return `${counts.running}/${counts.parallelism}`;
  return `${counts.succeeded}/${counts.completions ?? counts.parallelism}`;
}

export const paramsText = (params: Record<string, string> | null | undefined): string =>
  Object.entries(params ?? {})
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');

export function admissionText({ clusterQueue, flavors, cluster, admittedPods, requestedPods }: QueueReport): string {
  const isPartial = admittedPods !== null && requestedPods !== null && admittedPods < requestedPods;
  return [
    `admitted${clusterQueue ? ` by ${clusterQueue}` : ''}`,
    flavors.length > 0 && `(${flavors.join(', ')})`,
    isPartial && `with ${admittedPods} of ${requestedPods} pods`,
    cluster && `on cluster ${cluster}`,
  ]
    .filter(Boolean)
    .join(' ');
}

const SOURCES: Record<OptionalSource, [resource: string, cost: string]> = {
  pods: ['pods', 'exit codes, reasons and logs'],
  logs: ['pods/log', 'logs'],
  events: ['events', 'refused pods and failed mounts'],
  workloads: ['workloads', "Kueue's reasons"],
  localqueues: ['localqueues', "the queue's counts"],
  positions: ['localqueues/pendingworkloads', 'the position in the queue'],
};

export function missingAccessText(sources: readonly OptionalSource[]): string {
  const each = sources.map((source) => `${SOURCES[source][0]} (for ${SOURCES[source][1]})`);
  return `going on without permission to read ${listed(each)}; see kubectl kjob doctor`;
}
