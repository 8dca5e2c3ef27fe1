import { nameOf, type Job } from '../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../objects/manifest.ts';
import { ownerOf } from '../objects/parent.ts';
import { trim } from '../objects/trim.ts';
import { jobSetKind } from './job-set.ts';
import type { ParentKind, ParentManifest, PodTemplate } from './parent-kind.ts';
import { rayJobKind } from './ray-job.ts';
import { trainJobKind } from './train-job.ts';

export const PARENT_KINDS: readonly ParentKind[] = [jobSetKind, trainJobKind, rayJobKind];

/** Undefined for a batch Job, and for any kind that kjob does not know. */
export const parentKindOf = ({ kind }: { kind?: unknown }): ParentKind | undefined =>
  PARENT_KINDS.find((each) => each.kind === kind);

/** As `--kind` and `jobset/NAME` write it. */
export const typeOf = ({ kind }: ParentKind): string => kind.toLowerCase();

export const groupOf = ({ apiVersion }: ParentKind): string => apiVersion.replace(/\/.*/, '');

/** A TrainJob's JobSet and a RayJob's submitter have their parent's name, and not its verdict. */
export function isNamedAfterParent(job: Job): boolean {
  const owner = ownerOf(job);
  return owner?.name === nameOf(job) && parentKindOf(owner) !== undefined;
}

/** The pod templates of a whole Job or parent. */
export function podTemplatesOf(manifest: JobManifest): PodTemplate[] {
  const kind = parentKindOf(manifest);
  const templates: PodTemplate[] = kind ? [] : [manifest.spec?.template ?? {}];
  kind?.mapPods(manifest as ParentManifest, (template) => (templates.push(template), template));
  return templates;
}

/** Trims a batch Job, or a parent of any known kind. */
export function trimJob(object: Manifest): Job {
  const kind = parentKindOf(object);
  return kind ? trimParent(kind, object) : trim('jobs', object);
}

/** The parent as a Job, so that whatever reads a name, a verdict, a queue or a suspension works on it too. */
export function trimParent(kind: ParentKind, object: unknown): Job {
  const { metadata, spec } = (object ?? {}) as Manifest & { spec?: { suspend?: unknown } };
  const summary = kind.summarize(object, String(metadata?.name));
  const { verdict, suspension, startTime, podCount, readyJobs, template, managedBy, activeDeadlineSeconds, ...parent } =
    summary;
  const job = trim('jobs', {
    metadata,
    spec: { suspend: spec?.suspend, parallelism: podCount, template, managedBy, activeDeadlineSeconds },
    status: { startTime, ready: readyJobs, conditions: [suspension, verdict && { ...verdict, status: 'True' }] },
  });
  return { ...job, kind: kind.kind, apiVersion: kind.apiVersion, parent };
}
