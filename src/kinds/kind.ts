import type { Job } from '../objects/kubernetes.ts';
import type { ParentKind } from './parent-kind.ts';
import type { JobReport } from '../state/report.ts';
import type { GroupReport } from '../state/group-report.ts';

/** What a name on the command line stands for: one workload of some kind, and its Jobs. A parent is its own one Job. */
export type Target = {
  kind: Kind;
  namespace: string;
  name: string;
  jobs: readonly Job[];
  /** The label selector that found it, where no name did. */
  selector?: string;
};

/** Reads the Jobs of one namespace. */
export type JobReader = {
  get(name: string): Promise<Job | undefined>;
  /** Undefined where the user may not list Jobs. */
  list(labelSelector: string): Promise<Job[] | undefined>;
  getParent(kind: ParentKind, name: string): Promise<Job | undefined>;
};

/** A Job that a workload should have and does not. The index is null where it cannot be known. */
export type MissingJob = { name: string; index: number | null };

/** All that differs between the kinds of workload. Tracking, waiting, logs and output are shared. */
export type Kind = {
  /** What messages call it. */
  noun: string;
  /** The Jobs of the workload with this name, in order. None where there is no such workload. */
  findJobs(name: string, reader: JobReader): Promise<Job[]>;
  /** The name of the workload of this kind that the Job belongs to, if there is one. */
  nameFor(job: Job): string | undefined;
  /** The label selector that matches its Jobs, where there is one. */
  jobSelector(name: string): string | undefined;
  missingJobs(name: string, jobs: readonly Job[]): MissingJob[];
  /** Its own state and exit code. Absent for a kind that is one Job, whose report says it all. */
  combineReports?: (name: string, reports: JobReport[]) => GroupReport;
  /** The Jobs that `suspend` and `resume` change. */
  jobsToSuspend(jobs: readonly Job[]): readonly Job[];
};
