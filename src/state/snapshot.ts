import type { Access, Presence } from '../objects/availability.ts';
import type { Job, KubeEvent } from '../objects/kubernetes.ts';
import type { LocalQueue, Workload } from '../objects/kueue.ts';
import type { PodHistory } from './pod-history.ts';

/** The latest objects of one Job. Lists are oldest first. */
export type Snapshot = {
  job: Job;
  presence: Presence;
  pods: readonly PodHistory[];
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
