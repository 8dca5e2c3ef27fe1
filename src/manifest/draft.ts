import type { ContainerSpec, JobManifest, Manifest, ObjectMeta, PodSpec } from '../objects/manifest.ts';

export type JobSpec = NonNullable<JobManifest['spec']>;
export type Volume = NonNullable<PodSpec['volumes']>[number];
export type VolumeMount = NonNullable<ContainerSpec['volumeMounts']>[number];
export type EnvVar = NonNullable<ContainerSpec['env']>[number];

export type DraftPod = Omit<PodSpec, 'containers'> & { containers: ContainerSpec[] };

/** A Job whose shape was checked, so that the path to its containers is there. */
export type DraftJob = Omit<JobManifest, 'metadata' | 'spec'> & {
  metadata: ObjectMeta;
  spec: Omit<JobSpec, 'template'> & { template: { metadata?: ObjectMeta; spec: DraftPod } };
};

/** A ConfigMap, Secret, Service, claim or service account. */
export type Resource = Manifest & {
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
  stringData?: Record<string, string>;
  type?: string;
  spec?: { selector?: Record<string, string>; [field: string]: unknown };
};

/** A Job on its way into the plan. */
export type Draft = { job: DraftJob; owned: Resource[]; named: boolean };

/** What each group of flags changes in place: a private copy of the Job, with short cuts into it. */
export type Edit = Draft & {
  pod: DraftPod;
  /** The one that container flags go to. */
  container: ContainerSpec;
  /** Kubernetes' minor version. */
  serverMinor: number;
  notices: Set<string>;
};

export const allContainers = (pod: DraftPod): ContainerSpec[] => [...(pod.initContainers ?? []), ...pod.containers];
