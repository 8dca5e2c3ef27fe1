import { externalControllerOf } from '../objects/job.ts';
import { abandoned } from './kueue-failure.ts';
import { readmittedAsNeverReady } from './never-ready.ts';
import type { Snapshot } from './snapshot.ts';
import type { JobStatus } from './status.ts';

/** Adds what only the Workload shows to the status of a Job that is not suspended. */
export function withKueueCause(status: JobStatus, snapshot: Snapshot): JobStatus {
  // MultiKueue copies a worker cluster's failure to start the Job to the Workload alone.
  const failure = externalControllerOf(snapshot.job) === undefined ? undefined : abandoned(snapshot);
  const isPlainlyRunning = status.reason === 'Running' && !status.message;
  return failure ?? (isPlainlyRunning ? readmittedAsNeverReady(snapshot) : undefined) ?? status;
}
