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
  ...kueue('multikueue-worker-workload-pod'),
  MARK.sweep,
];
const ADDED_ANNOTATIONS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'batch.kubernetes.io/job-tracking',
  'batch.kubernetes.io/cronjob-scheduled-timestamp',
  'cronjob.kubernetes.io/instantiate',
  ...kueue('workload', 'workload-slice-name', 'stopping', 'prebuilt-workload-name', 'multikueue-origin-uid'),
  ...[MARK.nonce, MARK.submission, MARK.submittedBy, MARK.submittedAt, MARK.point, MARK.restartAttempt],
];
/** Kueue's provisioning check adds these to the pod template, and fails to start a Job that has other values. */
const PROVISIONING_ANNOTATIONS = ['autoscaling.x-k8s.io', 'cluster-autoscaler.kubernetes.io'].flatMap((group) => [
  `${group}/consume-provisioning-request`,
  `${group}/provisioning-class-name`,
]);
const ADDED_GATES = kueue('topology', 'elastic-job');

/** Whether the Job was exported from a cluster, even if its uid has since been removed. */
export function isExported({ metadata, spec }: DraftJob): boolean {
  const hasGeneratedSelector = !spec.manualSelector && JOB_UID_LABELS.some((key) => spec.selector?.matchLabels?.[key]);
  return Boolean(metadata.uid ?? metadata.resourceVersion) || hasGeneratedSelector;
}

/**
 * Removes what the server, controllers and kjob added. The server would refuse it, or it would tie the copy to the old
 * Job.
 */
export function asResubmittable(saved: DraftJob): DraftJob {
  const { status: _status, ...job } = saved;
  const { selector: _selector, manualSelector: _manual, managedBy: _managedBy, template, ...spec } = job.spec;
  const gates = template.spec.schedulingGates?.filter(({ name = '' }) => !ADDED_GATES.includes(name));
  const isQueued = Boolean(job.metadata.labels?.[KUEUE_LABEL.queue]);
  const metadata = userMetadata(template);
  return {
    ...job,
    metadata: userMetadata(job),
    spec: {
      ...spec,
      // Kueue unsuspended the old Job. The new one must wait for its own admission.
      ...(isQueued && { suspend: true }),
      template: {
        metadata: {
          ...metadata,
          annotations: withoutKeys(metadata.annotations, isQueued ? PROVISIONING_ANNOTATIONS : []),
        },
        spec: { ...template.spec, schedulingGates: gates?.length ? gates : undefined },
      },
    },
  };
}

/** Warns when an exported Job references uploads or secrets that the original Job owns and the manifests lack. */
export function foreignOwnerWarnings({ job }: Draft, companions: Manifest[]): string[] {
  return referencesOf(job.spec.template.spec).flatMap(({ kind, name }) => {
    const owner = ownerOfName(name);
    if (owner === undefined || companions.some((companion) => nameOf(companion) === name)) return [];
    return `warning: the ${kind} "${name}" is deleted with job/${owner}; --from job/${owner} makes a copy of it`;
  });
}

/** Also drops ownerReferences: the garbage collector would delete the copy along with those owners. */
export function userMetadata({ metadata }: Manifest): ObjectMeta {
  return {
    name: metadata?.name,
    generateName: metadata?.name ? undefined : metadata?.generateName,
    namespace: metadata?.namespace,
    labels: withoutKeys(metadata?.labels, ADDED_LABELS),
    annotations: withoutKeys(metadata?.annotations, ADDED_ANNOTATIONS),
  };
}
