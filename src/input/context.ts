import type { JobManifest, Manifest } from '../objects/manifest.ts';
import type { Host } from '../support/host.ts';

export type ReadableKind = 'Job' | 'CronJob' | 'ConfigMap' | 'Secret' | 'Service';

/** What making a plan may ask of its surroundings. */
export type PlanContext = {
  host: Host;
  namespace: string;
  namespaceIsExplicit: boolean;
  /** Kubernetes' minor version; undefined in a client dry run, which assumes a current server. */
  serverMinor(): Promise<number | undefined>;
  /** Rejects with a `UserError` if it is absent or forbidden. */
  getObject(kind: ReadableKind, name: string): Promise<Manifest>;
  /** Undefined where it is absent or forbidden. */
  findObject(kind: ReadableKind, name: string): Promise<Manifest | undefined>;
  /** The Job's Kueue Workloads as the server has them; none where they cannot be read. */
  workloadsOf(job: JobManifest): Promise<Manifest[]>;
};
