import type { Access, Presence } from '../objects/availability.ts';
import type { Job, KubeEvent } from '../objects/kubernetes.ts';
import type { LocalQueue, Workload } from '../objects/kueue.ts';
import type { ChildRole } from '../objects/parent.ts';
import type { PodHistory } from './pod-history.ts';

/** One Job of a parent, of any attempt. */
export type Child = ChildRole & { job: Job; presence: Presence };

/** The latest objects of one Job. Lists are oldest first. */
export type Snapshot = {
  job: Job;
  presence: Presence;
  pods: readonly PodHistory[];
  /** Only for a parent, whose `pods` are then those of all its Jobs. */
  children?: readonly Child[];
  /** The Job is seen as part of its parent, so its indexes are ranks. */
  hasRanks?: boolean;
  /** For a child of a known kind, what commands call the parent that suspends it. */
  parentArgument?: string;
  workload: Workload | undefined;
  /** Of the Job, its pods and its Workloads. */
  events: readonly KubeEvent[];
  /** Of the namespace's PersistentVolumeClaims. They are loaded only while a pod waits for one to be bound. */
  claimEvents: readonly KubeEvent[];
  localQueue: LocalQueue | undefined;
  position: number | undefined;
  /** When the newest known Workload of the namespace was created, for any Job. */
  lastWorkloadAt: number | undefined;
  access: { pods: Access; workloads: Access; events: Access };
  /** Names of other Jobs by uid, where they are known. */
  jobName(uid: string): string | undefined;
};
