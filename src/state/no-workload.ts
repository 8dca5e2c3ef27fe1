import { timeOf } from '../objects/kubernetes.ts';
import { queueNameOf } from '../objects/kueue.ts';
import { KUEUE_LABEL } from '../objects/marks.ts';
import type { JobHistory } from './job-history.ts';
import { resumeCommand } from './names.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** Kueue creates a Workload within seconds, unless it is restarting or has a backlog. */
const SLOW_MS = 5000;
const GRACE_MS = 10_000;
/** Kueue counts as working through a backlog for this long after each Workload that it creates in the namespace. */
const BACKLOG_GRACE_MS = 30_000;
/** Another Job's Workload does not cause this Job to be assessed again. */
const RECHECK_MS = 5000;

export const PENDING: JobStatus = { state: 'queued', reason: 'Pending', message: '' };

/** The status of a suspended Job for which no Workload is known. */
export function withoutWorkload(snapshot: Snapshot, history: JobHistory, now: number): JobStatus {
  const { job, access, lastWorkloadAt = -Infinity } = snapshot;
  const queue = queueNameOf(job);
  if (queue === undefined) {
    const nextStep = `Start it with: ${resumeCommand(snapshot)}`;
    return { state: 'suspended', reason: 'Suspended', message: '', nextStep };
  }
  if (access.workloads === 'forbidden') {
    const message = `probably queued in ${queue}; Kueue's Workloads cannot be read`;
    return { state: 'suspended', reason: 'WorkloadUnreadable', message };
  }
  // Kueue also deletes a Workload in order to replace it.
  if (access.workloads === 'unknown' || history.hadWorkload) return PENDING;
  const createdAt = timeOf(job.metadata?.creationTimestamp) ?? 0;
  if (now < createdAt + SLOW_MS) return { ...PENDING, recheckAt: createdAt + SLOW_MS };
  const dueAt = Math.max(createdAt + GRACE_MS, lastWorkloadAt > createdAt ? lastWorkloadAt + BACKLOG_GRACE_MS : 0);
  if (now >= dueAt) return { ...overdue(snapshot, queue), recheckAt: now + RECHECK_MS };
  return { state: 'queued', reason: 'NoWorkload', message: 'waiting for Kueue to make its Workload', recheckAt: dueAt };
}

function overdue({ job, access }: Snapshot, queue: string): JobStatus {
  const priority = access.workloads === 'absent' ? undefined : job.metadata?.labels?.[KUEUE_LABEL.priority];
  const problem = access.workloads === 'absent' ? 'Kueue is not installed' : 'Kueue has made no Workload for it';
  // Kueue reports a missing priority class only in its own log.
  const likelyCause = priority ? `, as happens if the WorkloadPriorityClass "${priority}" does not exist` : '';
  return {
    state: 'stuck',
    reason: 'NoWorkload',
    message: `it waits for queue ${queue}, but ${problem}${likelyCause}`,
    nextStep: `Check ${priority ? '--priority, and ' : ''}that Kueue runs and manages this namespace.`,
  };
}
