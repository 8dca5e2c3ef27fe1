import { trueCondition, type Job, type KubeObject } from './kubernetes.ts';
import { KUEUE_LABEL, POD_SET_LABEL } from './marks.ts';
import type { Resources } from './trim.ts';

export type Workload = Resources['workloads'];
export type LocalQueue = Resources['localqueues'];
export type FlavorUsage = { name?: string; resources?: { name?: string; total?: string }[] };

export type ClusterQueue = KubeObject & {
  spec?: {
    resourceGroups?: { flavors?: { name?: string; resources?: { name?: string; nominalQuota?: string }[] }[] }[];
  };
  status?: { flavorsReservation?: FlavorUsage[] };
};

/** Matches the reason of an eviction by deactivation, and captures Kueue's cause if it had one. 0.9 has the second form. */
export const DEACTIVATED = /^(?:Deactivated(?:DueTo)?|InactiveWorkload)(.*)/;

export const queueNameOf = (job: Job): string | undefined => job.metadata?.labels?.[KUEUE_LABEL.queue] || undefined;

/** Kueue can be set to manage Jobs that name no queue. It suspends those, then labels their template. */
export function mayHaveWorkload(job: Job): boolean {
  return Boolean(queueNameOf(job) ?? (job.spec?.suspend || job.spec?.template?.metadata?.labels?.[POD_SET_LABEL]));
}

export const isFinished = (workload: Workload): boolean => trueCondition(workload, 'Finished') !== undefined;
export const hasQuota = (workload: Workload): boolean => trueCondition(workload, 'QuotaReserved') !== undefined;

/** Kueue leaves Admitted true while it evicts. */
export function isAdmitted(workload: Workload): boolean {
  return trueCondition(workload, 'Admitted') !== undefined && !trueCondition(workload, 'Evicted');
}

/** Kueue replaces a Workload that no longer matches its Job, and an elastic Job has one for each size. */
export function currentWorkload(oldestFirst: readonly Workload[]): Workload | undefined {
  const unfinished = oldestFirst.filter((workload) => !isFinished(workload));
  return unfinished.findLast(isAdmitted) ?? unfinished.at(-1) ?? oldestFirst.at(-1);
}

export function flavorsOf(workload: Workload): string[] {
  const assignments = workload.status?.admission?.podSetAssignments ?? [];
  return [...new Set(assignments.flatMap(({ flavors }) => Object.values(flavors ?? {})))];
}

/** Kueue names a preemptor by uid only. */
export const preemptorUidIn = (message: string | undefined): string | undefined =>
  /JobUID: ([\w-]+)/.exec(message ?? '')?.[1];
