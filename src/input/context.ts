import type { Job } from '../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../objects/manifest.ts';
import type { ResourceFlavor } from '../objects/resource-flavor.ts';
import type { Host } from '../support/host.ts';

export type ReadableKind = 'Job' | 'CronJob' | 'ConfigMap' | 'Secret' | 'Service';

/** The lookups and host access that `loadPlan` depends on. */
export type PlanContext = {
  host: Host;
  namespace: string;
  namespaceIsExplicit: boolean;
  /** Kubernetes' minor version; undefined in a client dry run, which assumes a current server. */
  serverMinor(): Promise<number | undefined>;
  /** Whether the cluster is OpenShift, which chooses each pod's user id. False in a client dry run. */
  assignsUserIds(): Promise<boolean>;
  /** Rejects with a `UserError` if it is absent or forbidden. */
  getObject(kind: ReadableKind, name: string): Promise<Manifest>;
  /** Undefined if it is absent or forbidden. */
  findObject(kind: ReadableKind, name: string): Promise<Manifest | undefined>;
  /** Empty if it is absent or cannot be read, and in a client dry run. */
  configMapKeys(name: string): Promise<string[]>;
  /** The flavor of `--gpu TYPE:N`. Rejects with a `UserError` if it cannot be read, or the queue does not offer it. */
  getFlavor(query: {
    name: string;
    resource: string;
    namespace: string;
    queue: string | undefined;
  }): Promise<ResourceFlavor>;
  /** The name that `@latest` stands for. */
  latestName(): Promise<string>;
  /** The namespace's Jobs. Undefined if they may not be listed. */
  listJobs(): Promise<Job[] | undefined>;
  /** The Job's Kueue Workloads, untrimmed. Empty if they cannot be read. */
  workloadsOf(job: JobManifest): Promise<Manifest[]>;
};
