import { nameOf, namespaceOf, uidOf } from '../../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../../objects/manifest.ts';
import { listed } from '../../support/text.ts';
import type { Draft, DraftJob } from '../draft.ts';
import { randomName } from '../names.ts';
import { asDraftJob } from './schema.ts';

export type CronJobManifest = Manifest & {
  spec?: { jobTemplate?: JobManifest; concurrencyPolicy?: string };
  status?: { active?: { name?: string }[] };
};

/** Sets the same annotation and owner reference as `kubectl create job --from`. */
export function draftFromCronJob(cronJob: CronJobManifest, name: string | undefined): Draft {
  const job = jobFromTemplate(cronJob, `cronjob/${nameOf(cronJob)}`);
  const owner = { apiVersion: 'batch/v1', kind: 'CronJob', name: nameOf(cronJob), uid: uidOf(cronJob) };
  // No blockOwnerDeletion, which would need a permission on cronjobs/finalizers.
  const ownerReferences = [{ ...owner, controller: true }];
  const metadata = { name: name ?? randomName(nameOf(cronJob)), ...job.metadata, ownerReferences };
  return { job: { ...job, metadata }, owned: [], named: name !== undefined };
}

/** With no name and no owner. */
export function jobFromTemplate(cronJob: CronJobManifest, origin: string): DraftJob {
  const template = cronJob.spec?.jobTemplate;
  const metadata = {
    namespace: namespaceOf(cronJob),
    labels: template?.metadata?.labels,
    annotations: { 'cronjob.kubernetes.io/instantiate': 'manual', ...template?.metadata?.annotations },
  };
  return asDraftJob({ apiVersion: 'batch/v1', kind: 'Job', metadata, spec: template?.spec }, origin);
}

export const allowsOverlap = ({ spec }: CronJobManifest): boolean => (spec?.concurrencyPolicy ?? 'Allow') === 'Allow';

/** The CronJob controller applies `concurrencyPolicy` only to the Jobs that it creates itself. */
export function overlapWarnings(cronJob: CronJobManifest, unfinished: readonly string[]): string[] {
  if (unfinished.length === 0) return [];
  const jobs = `${listed(unfinished.map((name) => `job/${name}`))} ${unfinished.length === 1 ? 'has' : 'have'}`;
  const policy = `cronjob/${nameOf(cronJob)} has concurrencyPolicy ${cronJob.spec?.concurrencyPolicy}`;
  return [`warning: ${policy}, and ${jobs} not ended. The policy holds only for scheduled runs, so this one overlaps`];
}
