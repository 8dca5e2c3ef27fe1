import { partialAdmissionText } from '../../output/cells.ts';
import { isEnd, type JobReport, type QueueReport } from '../../state/report.ts';
import { counted } from '../../support/text.ts';
import { type ScreenRow, span } from '../text/row.ts';
import { DIM } from '../text/style.ts';
import { BAD, GOOD, WARNING } from './theme.ts';

/** The Job's admission status and its queue. */
export function admissionDetails({ state }: JobReport, queue: QueueReport, canRead: boolean): ScreenRow[] {
  const { name, priorityClass, admittedWorkloads, pendingWorkloads, cluster } = queue;
  if (!canRead) return [[span(`queue ${name}`)], [span('no permission to read Workloads', DIM)]];
  const queueCounts = [
    admittedWorkloads !== null && `${admittedWorkloads} admitted`,
    pendingWorkloads !== null && `${pendingWorkloads} pending`,
  ].filter(Boolean);
  const evictions = queue.evictionReasons.map(({ reason, count }) => `${reason}${count > 1 ? ` ×${count}` : ''}`);
  const details = [
    admissionStatus(queue, isEnd(state)),
    partialAdmissionText(queue),
    cluster && `runs in cluster ${cluster}`,
    priorityClass && `priority ${priorityClass}`,
    `queue ${name}${queueCounts.length > 0 && !isEnd(state) ? `: ${queueCounts.join(', ')}` : ''}`,
    queue.evictions > 0 &&
      `${counted(queue.evictions, 'eviction')}${evictions.length > 0 ? ` (${evictions.join(', ')})` : ''}`,
  ];
  return details.flatMap((detail) => (detail ? [[span(detail)]] : []));
}

export function checkDetails({ checks }: QueueReport): ScreenRow[] {
  return checks.map(({ name, state, message }) => [
    span(`${name} `),
    span(state, state === 'Ready' ? GOOD : state === 'Rejected' ? BAD : WARNING),
    span(message && state !== 'Ready' ? `: ${message}` : ''),
  ]);
}

function admissionStatus(
  { admitted, clusterQueue, flavors, position, workload }: QueueReport,
  hasEnded: boolean,
): string {
  const flavor = flavors.length > 0 ? `, ${flavors.length > 1 ? 'flavors' : 'flavor'} ${flavors.join(', ')}` : '';
  if (admitted) return `admitted${clusterQueue ? ` by ${clusterQueue}` : ''}${flavor}`;
  if (hasEnded) return '';
  if (workload === null) return 'no Workload yet';
  if (position !== null) return `position ${position}${clusterQueue ? ` for ${clusterQueue}` : ''}`;
  return `not admitted${clusterQueue ? ` by ${clusterQueue}` : ''}${flavor}`;
}
