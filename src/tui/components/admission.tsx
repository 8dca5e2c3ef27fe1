import { Box } from 'ink';
import type { ReactNode } from 'react';
import { partialAdmissionText } from '../../output/cells.ts';
import type { QueueReport } from '../../state/report.ts';
import { counted } from '../../support/text.ts';
import { BAD, GOOD, WARNING } from '../theme.ts';
import { useView } from './hooks.ts';
import { Field, Text } from './text.tsx';

/** The Job's admission, its queue and its admission checks. */
export function Admission({ queue, hasEnded }: { queue: QueueReport; hasEnded: boolean }): ReactNode {
  const canRead = !useView().store.unreadable.has('workloads');
  const details = canRead ? detailsOf(queue, hasEnded) : [`queue ${queue.name}`, 'no permission to read Workloads'];
  const checks = queue.checks.map(({ name, state, message }) => (
    <Text>
      {name} <Text {...(state === 'Ready' ? GOOD : state === 'Rejected' ? BAD : WARNING)}>{state}</Text>
      {message && state !== 'Ready' && `: ${message}`}
    </Text>
  ));
  return (
    <>
      <Parts label="Kueue" parts={details.filter(Boolean)} />
      {checks.length > 0 && <Parts label="Checks" parts={checks} />}
    </>
  );
}

/** Two rows at most, which break between the parts. */
function Parts({ label, parts }: { label: string; parts: readonly ReactNode[] }): ReactNode {
  return (
    <Field label={label}>
      <Box flexWrap="wrap" columnGap={1} maxHeight={2} overflowY="hidden">
        {parts.map((part, index) => (
          <Text key={index}>
            {part}
            {index < parts.length - 1 && <Text dimColor> ·</Text>}
          </Text>
        ))}
      </Box>
    </Field>
  );
}

function detailsOf(queue: QueueReport, hasEnded: boolean): (string | false | null)[] {
  const { name, priorityClass, admittedWorkloads, pendingWorkloads, cluster } = queue;
  const queueCounts = [
    admittedWorkloads !== null && `${admittedWorkloads} admitted`,
    pendingWorkloads !== null && `${pendingWorkloads} pending`,
  ].filter(Boolean);
  const evictions = queue.evictionReasons.map(({ reason, count }) => `${reason}${count > 1 ? ` ×${count}` : ''}`);
  return [
    admissionStatus(queue, hasEnded),
    partialAdmissionText(queue),
    cluster && `runs in cluster ${cluster}`,
    priorityClass && `priority ${priorityClass}`,
    `queue ${name}${queueCounts.length > 0 && !hasEnded ? `: ${queueCounts.join(', ')}` : ''}`,
    queue.evictions > 0 &&
      `${counted(queue.evictions, 'eviction')}${evictions.length > 0 ? ` (${evictions.join(', ')})` : ''}`,
  ];
}

function admissionStatus(queue: QueueReport, hasEnded: boolean): string {
  const { admitted, clusterQueue, flavors, position, workload } = queue;
  const flavor = flavors.length > 0 ? `, ${flavors.length > 1 ? 'flavors' : 'flavor'} ${flavors.join(', ')}` : '';
  if (admitted) return `admitted${clusterQueue ? ` by ${clusterQueue}` : ''}${flavor}`;
  if (hasEnded) return '';
  if (workload === null) return 'no Workload yet';
  if (position !== null) return `position ${position}${clusterQueue ? ` for ${clusterQueue}` : ''}`;
  return `not admitted${clusterQueue ? ` by ${clusterQueue}` : ''}${flavor}`;
}
