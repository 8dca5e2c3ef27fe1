import { nameOf, namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { jobKind } from './job.ts';
import type { Kind, MissingJob, Target } from './kind.ts';
import { sweepKind } from './sweep.ts';

/** The kinds whose Jobs are children. */
const PARENT_KINDS: readonly Kind[] = [sweepKind];

/** In the order in which a bare name is looked up. */
export const KINDS: readonly Kind[] = [jobKind, ...PARENT_KINDS];

/** The workload that the Job is a child of. */
export function parentOf(job: Job): Pick<Target, 'kind' | 'name'> | undefined {
  for (const kind of PARENT_KINDS) {
    const name = kind.nameFor(job);
    if (name !== undefined) return { kind, name };
  }
  return undefined;
}

export const workloadOwnerUid = (job: Job): string => (parentOf(job)?.kind ?? jobKind).workloadOwnerUid(job);

export const jobAsTarget = (job: Job): Target => ({
  kind: jobKind,
  namespace: namespaceOf(job),
  name: nameOf(job),
  jobs: [job],
});

/** In order, and each once, though it was named twice or with its parent. */
export const uniqueJobs = (jobs: readonly Job[]): Job[] => [...new Map(jobs.map((job) => [uidOf(job), job])).values()];

export const jobsOf = (targets: readonly Target[]): Job[] => uniqueJobs(targets.flatMap(({ jobs }) => jobs));

export const missingJobsOf = (targets: readonly Target[]): MissingJob[] =>
  targets.flatMap(({ kind, name, jobs }) => kind.missingJobs(name, jobs));
