import { nameOf } from '../objects/kubernetes.ts';
import { chunkSuffixOf } from './code.ts';
import type { Draft, DraftPod, CoreObject } from './draft.ts';
import { withoutKeys } from './json.ts';
import { mapReferences } from './references.ts';
import { JOB_NAME_LABELS, JOB_UID_LABELS } from './sources/exported.ts';

/** The DNS name of an Indexed Job's first pod, behind a headless Service with the Job's name. */
export const firstRankAddress = (job: string): string => `${job}-0.${job}`;

/** Renames the Job, the objects that it owns, and every reference to them. Unchanged parts are shared with `draft`. */
export function renameDraft(draft: Draft, name: string): Draft {
  const { job, owned } = draft;
  const old = nameOf(job);
  const newName = (object: string): string => {
    if (object === old) return name;
    // A point's chunks are named after its sweep.
    const chunkSuffix = chunkSuffixOf(object);
    if (chunkSuffix) return name + chunkSuffix;
    return object.startsWith(`${old}-`) ? name + object.slice(old.length) : `${name}-${object}`;
  };

  let pod = job.spec.template.spec;
  if (owned.length > 0) {
    pod = mapReferences(pod, ({ kind, name: object }) =>
      owned.some((candidate) => candidate.kind === kind && nameOf(candidate) === object) ? newName(object) : object,
    );
    if (pod.subdomain === name) pod = withAddress(pod, firstRankAddress(old), firstRankAddress(name));
  }
  return {
    ...draft,
    job: {
      ...job,
      metadata: { ...job.metadata, name },
      spec: { ...job.spec, template: { ...job.spec.template, spec: pod } },
    },
    owned: owned.map((object) => ({
      ...withJobSelector(object, name),
      metadata: { ...object.metadata, name: newName(nameOf(object)) },
    })),
  };
}

function withAddress(pod: DraftPod, old: string, address: string): DraftPod {
  const containers = pod.containers.map((container) => ({
    ...container,
    env: container.env?.map((variable) => (variable.value === old ? { ...variable, value: address } : variable)),
  }));
  return { ...pod, containers };
}

/** Points a Service that selected the old Job's pods at the new one's. */
function withJobSelector(object: CoreObject, job: string): CoreObject {
  const labels = [...JOB_NAME_LABELS, ...JOB_UID_LABELS];
  const selector = object.spec?.selector;
  if (!labels.some((label) => selector?.[label])) return object;
  return { ...object, spec: { ...object.spec, selector: { ...withoutKeys(selector, labels), 'job-name': job } } };
}
