import type { JobManifest, Manifest } from '../objects/manifest.ts';

export { MAX_JOBS } from '../objects/job.ts';

export type PlannedJob = {
  job: JobManifest;
  /** Created after the Job, with the Job as their owner. Their names derive from the Job's. */
  owned: Manifest[];
  /** The chunks of `--code` in a sweep, the same for every point. They go with the last point that uses them. */
  shared?: Manifest[];
  /** The name came from the user or the manifest. */
  named: boolean;
};

/** Everything that one `run` creates. A sweep's Jobs share objects, so copy before modifying anything. */
export type Plan = {
  /** The manifests' other objects, such as ConfigMaps. They are created first. */
  companions: Manifest[];
  jobs: PlannedJob[];
  sweep: string | undefined;
  /** The paths that `--code` sends. */
  codeFiles?: string[];
  notices: string[];
};
