import type { Access, Presence } from '../objects/availability.ts';
import type { Job, KubeEvent } from '../objects/kubernetes.ts';
import type { LocalQueue, Workload } from '../objects/kueue.ts';
import type { PodHistory } from './pod-history.ts';
import type { State } from './report.ts';

/** The latest objects of one Job. Lists are oldest first. */
export type Snapshot = {
  job: Job;
  presence: Presence;
  pods: readonly PodHistory[];
  workload: Workload | undefined;
  /** Of the Job, its pods and its Workloads. */
  events: readonly KubeEvent[];
  localQueue: LocalQueue | undefined;
  position: number | undefined;
  access: { pods: Access; workloads: Access };
  /** Names of other Jobs by uid, where they are known. */
  jobName(uid: string): string | undefined;
};

/** Why something is as it is: a word for programs, a phrase for people, and what to do about it. */
export type Cause = { reason: string; message: string; nextStep?: string };

export type Standing = Cause & {
  state: State;
  exit?: { code: number; source: 'container' | 'kjob' };
  culprit?: { pod: string; container: string };
  /** When time alone may change this standing. */
  recheckAt?: number;
};
