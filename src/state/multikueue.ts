import { externalControllerOf } from '../objects/job.ts';
import { trueCondition } from '../objects/kubernetes.ts';
import { hasQuota } from '../objects/kueue.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** The admission check's message. `status.clusterName` exists only since Kueue 0.13. */
const DISPATCHED = /The workload (?:got reservation|was admitted) on "([^"]+)"/;

/** The worker cluster to which MultiKueue has given the Job. */
export function workerClusterOf({ workload, events }: Snapshot): string | undefined {
  // Kueue copies the messages of pending checks to an event of the Job.
  if (!workload) return clusterIn(events.findLast(({ reason }) => reason === 'UpdatedAdmissionCheck')?.message);
  if (!hasQuota(workload) || trueCondition(workload, 'Evicted')) return undefined;
  const { clusterName, admissionChecks = [] } = workload.status ?? {};
  const checks = admissionChecks.filter(({ state }) => state === 'Pending' || state === 'Ready');
  return clusterName ?? checks.map(({ message }) => clusterIn(message)).find(Boolean);
}

/**
 * By default, MultiKueue 0.9 to 0.14 sets no `managedBy`. The Job here then stays suspended, with an empty status and a
 * pending check, until its copy on the worker cluster has ended.
 */
export function runningWhileSuspended(snapshot: Snapshot): JobStatus | undefined {
  const cluster = externalControllerOf(snapshot.job) === undefined ? workerClusterOf(snapshot) : undefined;
  if (cluster === undefined) return undefined;
  const message = `its pods run elsewhere, on cluster ${cluster}, which reports nothing until they end`;
  return { state: 'running', reason: 'Running', message, details: { runsElsewhere: true } };
}

const clusterIn = (message = ''): string | undefined => DISPATCHED.exec(message)?.[1];
