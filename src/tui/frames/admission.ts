import { isEnd, type JobReport, type QueueReport } from '../../state/report.ts';
import { counted } from '../../support/text.ts';
import { type Row, span } from '../text/row.ts';
import { DIM } from '../text/style.ts';
import { BAD, GOOD, WARNING } from './look.ts';

/** Where the Job stands with Kueue. */
export function admissionFacts({ state }: JobReport, queue: QueueReport, canRead: boolean): Row[] {
  const { name, priorityClass, admittedWorkloads, pendingWorkloads, cluster, admittedPods, requestedPods } = queue;
  if (!canRead) return [[span(`queue ${name}`)], [span('no permission to read Workloads', DIM)]];
  const use = [
    admittedWorkloads !== null && `${admittedWorkloads} admitted`,
    pendingWorkloads !== null && `${pendingWorkloads} pending`,
  ].filter(Boolean);
  const evictions = queue.evictionReasons.map(({ reason, count }) => `${reason}${count > 1 ? ` ×${count}` : ''}`);
  const facts = [
    standing(queue, isEnd(state)),
    admittedPods !== null && admittedPods < (requestedPods ?? 0) && `${admittedPods} of ${requestedPods} pods`,
    cluster && `runs in cluster ${cluster}`,
    priorityClass && `priority ${priorityClass}`,
    `queue ${name}${use.length > 0 && !isEnd(state) ? `: ${use.join(', ')}` : ''}`,
    queue.evictions > 0 &&
      `${counted(queue.evictions, 'eviction')}${evictions.length > 0 ? ` (${evictions.join(', ')})` : ''}`,
  ];
  return facts.flatMap((fact) => (fact ? [[span(fact)]] : []));
}

export function checkFacts({ checks }: QueueReport): Row[] {
  return checks.map(({ name, state, message }) => [
    span(`${name} `),
    span(state, state === 'Ready' ? GOOD : state === 'Rejected' ? BAD : WARNING),
    span(message && state !== 'Ready' ? `: ${message}` : ''),
  ]);
}

function standing({ admitted, clusterQueue, flavors, position, workload }: QueueReport, hasEnded: boolean): string {
  const flavor = flavors.length > 0 ? `, ${flavors.length > 1 ? 'flavors' : 'flavor'} ${flavors.join(', ')}` : '';
  if (admitted) return `admitted${clusterQueue ? ` by ${clusterQueue}` : ''}${flavor}`;
  if (hasEnded) return '';
  if (workload === null) return 'no Workload yet';
  if (position !== null) return `position ${position}${clusterQueue ? ` for ${clusterQueue}` : ''}`;
  return `not admitted${clusterQueue ? ` by ${clusterQueue}` : ''}${flavor}`;
}
