import type { JobReport, QueueReport } from '../state/report.ts';
import { formatDuration } from '../support/duration.ts';

/** Empty if either time is unknown. */
export function timeBetween(from: string | null | undefined, to: string | number | null | undefined): string {
  const ms = (typeof to === 'number' ? to : Date.parse(to ?? '')) - Date.parse(from ?? '');
  return Number.isNaN(ms) ? '' : formatDuration(ms);
}

export const queueCell = (queue: QueueReport | null): string =>
  queue ? `${queue.name}${queue.position === null ? '' : ` #${queue.position}`}` : '';

/** Running pods out of the parallelism. Once the Job has ended, succeeded pods out of the completions. */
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
