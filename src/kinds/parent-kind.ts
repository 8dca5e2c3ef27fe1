import type { Job } from '../objects/kubernetes.ts';
import type { ContainerSpec, Manifest, ObjectMeta, PodSpec } from '../objects/manifest.ts';
import type { ChildRole, ParentSummary } from '../objects/parent.ts';

export type PodTemplate = {
  metadata?: ObjectMeta;
  spec?: Omit<PodSpec, 'containers'> & { containers?: ContainerSpec[] };
};

/** A whole parent from a manifest. Nothing below `spec` has been checked. */
export type ParentManifest = Manifest & { metadata: ObjectMeta; spec: Record<string, unknown> };

/** The flags of `run` that belong to no pod. Durations are in seconds, and 0 removes a limit. */
export type ParentSettings = {
  command: string[];
  retries?: number;
  nodes?: number;
  deadline?: number;
  ttl?: number;
  queue?: string;
};

/**
 * All that differs between the kinds of custom resource that run Jobs. Everything else takes such an object for a Job
 * with `parent` set. To add one, list it in `parent-kinds.ts`.
 */
export type ParentKind = {
  kind: string;
  apiVersion: string;
  /** The kind that owns those of its pods that have no Job. */
  podOwnerKind?: string;
  /** COMMAND goes to `applySettings` alone, and not to its containers. */
  hasOwnCommand?: true;
  /** Its pods can take no init container and no working directory, so a shell in the command does their work. */
  hasFixedContainers?: true;
  /** Reads a whole object, in which any field may be absent or of the wrong type. */
  summarize(object: unknown, name: string): ParentSummary;
  roleOf(child: Job): ChildRole;
  /** A copy in which `edit` has replaced each pod template that runs the program. */
  mapPods(manifest: ParentManifest, edit: (template: PodTemplate, group: string) => PodTemplate): ParentManifest;
  /** A copy with those of the settings that it does not refuse. */
  applySettings(manifest: ParentManifest, settings: ParentSettings): ParentManifest;
  /** Why it cannot take a flag of `run`, by long name, or `command` for COMMAND. No kind takes those of sweeps. */
  refusedFlags: Record<string, string>;
};
