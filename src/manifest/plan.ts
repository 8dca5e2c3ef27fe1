import type { Job, KubeObject } from '../objects/kubernetes.ts';

export const MAX_JOBS = 10_000;

export type PlannedJob = {
  job: Job;
  /** To be created after the Job, with the Job as their owner. Their names follow from the Job's. */
  owned: KubeObject[];
  /** The name came from the user or the manifest. */
  named: boolean;
};

/** All that one `run` creates. The points of a sweep share their equal parts, so copy before changing anything. */
export type Plan = {
  /** Other objects of the manifests, to be created first. */
  companions: KubeObject[];
  jobs: PlannedJob[];
  sweep: string | undefined;
  notices: string[];
};
