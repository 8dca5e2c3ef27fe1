import { nameOf, namespaceOf, uidOf, type KubeObject } from '../objects/kubernetes.ts';
import type { JobReport } from '../state/report.ts';

/** The uid is null for a Job that was never created. */
export type JobRef = { namespace: string; name: string; uid: string | null };

export function refOf(job: KubeObject | JobReport): JobRef {
  if ('uid' in job) return { namespace: job.namespace, name: job.name, uid: job.uid };
  return { namespace: namespaceOf(job), name: nameOf(job), uid: uidOf(job) || null };
}
