import { nameOf, namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import type { JobReport } from '../state/report.ts';

/** The uid is null for a Job that was never created. A batch Job has no `kind`. */
export type JobRef = { namespace: string; name: string; uid: string | null; kind?: string };

export function refOf(job: Job | JobReport): JobRef {
  const kind = job.kind !== undefined && job.kind !== 'Job' && { kind: job.kind };
  if ('uid' in job) return { namespace: job.namespace, name: job.name, uid: job.uid, ...kind };
  return { namespace: namespaceOf(job), name: nameOf(job), uid: uidOf(job) || null, ...kind };
}
