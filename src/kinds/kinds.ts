import { nameOf, namespaceOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { ownerOf } from '../objects/parent.ts';
import { jobKind } from './job.ts';
import type { Kind, MissingJob, Target } from './kind.ts';
import type { ParentKind } from './parent-kind.ts';
import { PARENT_KINDS } from './parent-kinds.ts';
import { sweepKind } from './sweep.ts';

/** The kinds that are several Jobs, and no object of their own. */
const GROUP_KINDS: readonly Kind[] = [sweepKind];

/** In the order in which a bare name is looked up. */
export const KINDS: readonly Kind[] = [jobKind, ...GROUP_KINDS];

/** The sweep that the Job is a point of. */
export function parentOf(job: Job): Pick<Target, 'kind' | 'name'> | undefined {
  for (const kind of GROUP_KINDS) {
    const name = kind.nameFor(job);
    if (name !== undefined) return { kind, name };
  }
  return undefined;
}

const KINDS_OF_PARENTS = new Map(PARENT_KINDS.map((kind) => [kind.kind, kindOfParents(kind)]));

function kindOfParents(kind: ParentKind): Kind {
  return {
    ...jobKind,
    noun: kind.kind,
    findJobs: async (name, reader) => [(await reader.getParent(kind, name)) ?? []].flat(),
    nameFor: (job) => (job.kind === kind.kind ? nameOf(job) : undefined),
  };
}

export const jobAsTarget = (job: Job): Target => ({
  kind: KINDS_OF_PARENTS.get(job.kind ?? '') ?? jobKind,
  namespace: namespaceOf(job),
  name: nameOf(job),
  jobs: [job],
});

/** In order, and each once, though it was named twice or with its parent. */
export const uniqueJobs = (jobs: readonly Job[]): Job[] => [...new Map(jobs.map((job) => [uidOf(job), job])).values()];

/** Leaves out each Job whose parent is among them, since that stands for it. */
export function withoutChildren(jobs: readonly Job[]): Job[] {
  const parents = new Set(jobs.filter(({ parent }) => parent).map(uidOf));
  return jobs.filter((job) => !parents.has(ownerOf(job)?.uid ?? ''));
}

export const jobsOf = (targets: readonly Target[]): Job[] => uniqueJobs(targets.flatMap(({ jobs }) => jobs));

export const missingJobsOf = (targets: readonly Target[]): MissingJob[] =>
  targets.flatMap(({ kind, name, jobs }) => kind.missingJobs(name, jobs));
