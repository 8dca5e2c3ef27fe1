import { condition, type Condition } from '../objects/kubernetes.ts';
import type { Workload } from '../objects/kueue.ts';

const EVICTIONS: Record<string, string> = {
  NodeFailures: 'evicted because a node failed',
  PodsReadyTimeout: 'evicted because its pods were not ready in time',
  AdmissionCheck: 'evicted because an admission check must be tried again',
  ClusterQueueStopped: 'evicted because its ClusterQueue was stopped',
  LocalQueueStopped: 'evicted because its LocalQueue was stopped',
  Deactivated: 'suspended by a user',
};

const PREEMPTIONS: Record<string, string> = {
  InClusterQueue: 'preempted by a workload of higher priority',
  InCohortReclamation: 'preempted to give borrowed quota back',
  InCohortReclaimWhileBorrowing: 'preempted to give borrowed quota back',
  InCohortFairSharing: 'preempted for fair sharing between queues',
};

/** Reasons are an open set, so an unknown one is shown with Kueue's own message. */
export function evictionPhrase({ reason = '', message }: Condition, workload: Workload): string {
  if (reason === 'Preempted') return lookUp(PREEMPTIONS, condition(workload, 'Preempted')?.reason) ?? 'preempted';
  return lookUp(EVICTIONS, reason) ?? `evicted (${[reason, message].filter(Boolean).join(': ')})`;
}

function lookUp(table: Record<string, string>, key = ''): string | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}
