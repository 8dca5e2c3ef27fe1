import type { JobManifest, Manifest } from '../objects/manifest.ts';

export const MAX_JOBS = 10_000;

export type PlannedJob = {
  job: JobManifest;
  /** To be created after the Job, with the Job as their owner. Their names follow from the Job's. */
  owned: Manifest[];
  /** The name came from the user or the manifest. */
  named: boolean;
};

/** All that one `run` creates. The points of a sweep share their equal parts, so copy before changing anything. */
export type Plan = {
  /** Other objects of the manifests, to be created first. */
  companions: Manifest[];
  jobs: PlannedJob[];
  sweep: string | undefined;
  notices: string[];
};
