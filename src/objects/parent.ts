import type { Condition, Job, KubeObject } from './kubernetes.ts';
import type { OwnerName, ParentDetails } from './parent-details.ts';

/** A parent's state, in the terms that all kinds share. */
export type ParentSummary = ParentDetails & {
  /** The reason `DeadlineExceeded` makes a failure a timeout. */
  verdict?: Omit<Condition, 'type' | 'status'> & { type: 'Complete' | 'Failed' };
  /** Its `Suspended` condition, true or false. */
  suspension?: Condition;
  /** When its current attempt began, where its own status says so. */
  startTime?: string;
  /** How many pods it runs, where its own spec says so. */
  podCount?: number;
  /** How many of its Jobs are ready, for where they cannot be read. */
  readyJobs?: number;
  /** The whole pod template of its main group. */
  template?: unknown;
  /** The controller that runs it elsewhere, if that is not its kind's own. */
  managedBy?: string;
  activeDeadlineSeconds?: number;
};

/** Where a Job stands within its parent. `replica` is only for a group of several Jobs. `restart` counts from 0. */
export type ChildRole = { group: string; replica?: number; restart?: number };

export type Owner = NonNullable<NonNullable<KubeObject['metadata']>['ownerReferences']>[number];

/** The object's controller, or else its first owner. */
export function ownerOf({ metadata }: KubeObject): Owner | undefined {
  return metadata?.ownerReferences?.find(({ controller }) => controller) ?? metadata?.ownerReferences?.[0];
}

/** The owner that Kueue may queue in place of the object. It queues each Job of a CronJob on its own. */
export function queuedOwnerOf(object: KubeObject): Owner | undefined {
  const owner = ownerOf(object);
  return owner?.kind === 'CronJob' ? undefined : owner;
}

export const ownerKey = (namespace: string, { kind, name }: Partial<OwnerName>): string =>
  `${namespace}/${kind}/${name}`;

/** A trimmed batch Job has no `kind`. */
export const kindOf = (job: Pick<Job, 'kind'>): string => job.kind ?? 'Job';
