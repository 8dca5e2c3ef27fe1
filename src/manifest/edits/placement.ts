import { KUEUE_LABEL } from '../../objects/marks.ts';
import { UserError } from '../../support/errors.ts';
import type { Edit } from '../draft.ts';
import { isSameToleration } from '../settings/gpu.ts';
import type { JobSettings } from '../settings/settings.ts';

export function editPlacement({ job, pod }: Edit, settings: JobSettings): void {
  for (const field of ['labels', 'annotations'] as const) {
    if (Object.keys(settings[field]).length === 0) continue;
    for (const metadata of [job.metadata, (job.spec.template.metadata ??= {})]) {
      metadata[field] = { ...metadata[field], ...settings[field] };
    }
  }
  for (const [key, value] of Object.entries(settings.nodeSelector)) (pod.nodeSelector ??= {})[key] = value;
  for (const toleration of settings.tolerations) {
    // A copy may have the flavor's already. Without a flavor a repeat stays, since it is part of the hash.
    const isRepeat = settings.gpuType && pod.tolerations?.some((other) => isSameToleration(other, toleration));
    if (!isRepeat) (pod.tolerations ??= []).push({ ...toleration });
  }
  if (settings.podPriority) {
    pod.priorityClassName = settings.podPriority;
    // The server refuses a pod whose priority differs from that of its PriorityClass.
    delete pod.priority;
  }
  if (settings.serviceAccount) {
    pod.serviceAccountName = settings.serviceAccount;
    delete pod.serviceAccount;
  }
}

export function editQueue({ job, notices }: Edit, settings: JobSettings): void {
  const labels = { ...job.metadata.labels };
  const podLabels = job.spec.template.metadata?.labels ?? {};
  const misplaced = labels[KUEUE_LABEL.queue] ? undefined : podLabels[KUEUE_LABEL.queue];
  const queue = settings.queue ?? misplaced;
  if (queue) {
    labels[KUEUE_LABEL.queue] = queue;
    if (podLabels[KUEUE_LABEL.queue]) podLabels[KUEUE_LABEL.queue] = queue;
    job.spec.suspend = true;
  }
  if (queue && !settings.queue) {
    notices.add(`the label for queue "${queue}" is on the pod template, but Kueue reads the Job's; copied it there`);
  }
  if (settings.priority) labels[KUEUE_LABEL.priority] = settings.priority;
  if (settings.maxExecTime) labels[KUEUE_LABEL.maxExecTime] = String(settings.maxExecTime);
  if (settings.maxExecTime === 0) delete labels[KUEUE_LABEL.maxExecTime];
  job.metadata.labels = Object.keys(labels).length > 0 ? labels : undefined;

  if (labels[KUEUE_LABEL.queue]) return;
  if (settings.priority) notices.add('--priority applies only in a Kueue queue; outside one, use --pod-priority');
  if (settings.maxExecTime) notices.add('--max-exec-time applies only in a Kueue queue; outside one, use --deadline');
}

export function checkUnqueued({ job }: Pick<Edit, 'job'>): void {
  const queue = job.metadata.labels?.[KUEUE_LABEL.queue];
  if (!queue) return;
  throw new UserError(`--no-rerun cannot be used in queue "${queue}", since Kueue starts a preempted Job again`, {
    nextStep: `Remove the label ${KUEUE_LABEL.queue}, or leave --no-rerun out.`,
  });
}
