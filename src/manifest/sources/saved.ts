import { nameOf } from '../../objects/kubernetes.ts';
import type { Manifest, ObjectMeta } from '../../objects/manifest.ts';
import { KUEUE_LABEL, MARK } from '../../objects/marks.ts';
import type { Draft, DraftJob } from '../draft.ts';
import { withoutKeys } from '../json.ts';
import { ownerOfName } from '../names.ts';
import { referencesOf } from '../references.ts';

export const JOB_UID_LABELS = ['controller-uid', 'batch.kubernetes.io/controller-uid'];
export const JOB_NAME_LABELS = ['job-name', 'batch.kubernetes.io/job-name'];

const kueue = (...keys: string[]): string[] => keys.map((key) => `kueue.x-k8s.io/${key}`);

const ADDED_LABELS = [
  ...JOB_UID_LABELS,
  ...JOB_NAME_LABELS,
  ...kueue('podset', 'local-queue-name', 'cluster-queue-name', 'tas', 'prebuilt-workload-name', 'multikueue-origin'),
  MARK.sweep,
];
const ADDED_ANNOTATIONS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'batch.kubernetes.io/job-tracking',
  'batch.kubernetes.io/cronjob-scheduled-timestamp',
  'cronjob.kubernetes.io/instantiate',
  ...kueue('workload', 'workload-slice-name', 'stopping', 'prebuilt-workload-name'),
  ...[MARK.nonce, MARK.submission, MARK.submittedBy, MARK.point],
];
const ADDED_GATES = kueue('topology', 'elastic-job');

/** Whether it came out of a cluster, even if someone has since removed its uid. */
export function isSaved({ metadata, spec }: DraftJob): boolean {
  const hasGeneratedSelector = !spec.manualSelector && JOB_UID_LABELS.some((key) => spec.selector?.matchLabels?.[key]);
  return Boolean(metadata.uid ?? metadata.resourceVersion) || hasGeneratedSelector;
}

/** The Job without what the server, its controllers and kjob added, which would be refused or tie it to the old one. */
export function asResubmittable(saved: DraftJob): DraftJob {
  const { status: _status, ...job } = saved;
  const { selector: _selector, manualSelector: _manual, managedBy: _managedBy, template, ...spec } = job.spec;
  const gates = template.spec.schedulingGates?.filter(({ name = '' }) => !ADDED_GATES.includes(name));
  return {
    ...job,
    metadata: userMetadata(job),
    spec: {
      ...spec,
      // Kueue had admitted the old one. The new one must wait for its own turn.
      ...(job.metadata.labels?.[KUEUE_LABEL.queue] && { suspend: true }),
      template: {
        metadata: userMetadata(template),
        spec: { ...template.spec, schedulingGates: gates?.length ? gates : undefined },
      },
    },
  };
}

/** A saved Job names its uploads and secrets, but the file does not hold them. */
export function borrowingNotices({ job }: Draft, companions: Manifest[]): string[] {
  return referencesOf(job.spec.template.spec).flatMap(({ kind, name }) => {
    const owner = ownerOfName(name);
    if (owner === undefined || companions.some((companion) => nameOf(companion) === name)) return [];
    return `warning: the ${kind} "${name}" is deleted with job/${owner}; --from job/${owner} makes a copy of it`;
  });
}

/** Owners are left out too: the garbage collector would delete the copy along with them. */
export function userMetadata({ metadata }: Manifest): ObjectMeta {
  return {
    name: metadata?.name,
    generateName: metadata?.name ? undefined : metadata?.generateName,
    namespace: metadata?.namespace,
    labels: withoutKeys(metadata?.labels, ADDED_LABELS),
    annotations: withoutKeys(metadata?.annotations, ADDED_ANNOTATIONS),
  };
}
