import type { ContainerSpec, JobManifest, Manifest, ObjectMeta, PodSpec } from '../objects/manifest.ts';

export type JobSpec = NonNullable<JobManifest['spec']>;
export type Volume = NonNullable<PodSpec['volumes']>[number];
export type VolumeMount = NonNullable<ContainerSpec['volumeMounts']>[number];
export type EnvVar = NonNullable<ContainerSpec['env']>[number];

export type DraftPod = Omit<PodSpec, 'containers'> & { containers: ContainerSpec[] };

/** A Job that passed `asDraftJob`, so it has metadata and containers. */
export type DraftJob = Omit<JobManifest, 'metadata' | 'spec'> & {
  metadata: ObjectMeta;
  spec: Omit<JobSpec, 'template'> & { template: { metadata?: ObjectMeta; spec: DraftPod } };
};

/** An object beside a Job, such as a ConfigMap, a Service or a Role. */
export type CoreObject = Manifest & {
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
  stringData?: Record<string, string>;
  type?: string;
  spec?: { selector?: Record<string, string>; [field: string]: unknown };
};

/** A Job that is still being built. See `PlannedJob` for the fields. */
export type Draft = { job: DraftJob; owned: CoreObject[]; shared?: CoreObject[]; named: boolean };

/** The private copy of a draft that the functions in edits/ modify in place. `pod` and `container` point into `job`. */
export type Edit = Draft & {
  pod: DraftPod;
  /** The container that flags such as `--image` and `--env` apply to. */
  container: ContainerSpec;
  /** Kubernetes' minor version. */
  serverMinor: number;
  /** OpenShift gives each namespace a range of user ids, and refuses a pod that names another. */
  assignsUserIds: boolean;
  /** The run has other Jobs. */
  isOneOfMany: boolean;
  notices: Set<string>;
};

export const allContainers = (pod: DraftPod): ContainerSpec[] => [...(pod.initContainers ?? []), ...pod.containers];
