import { nameOf, namespaceOf, uidOf } from '../../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../../objects/manifest.ts';
import type { Draft } from '../draft.ts';
import { randomName } from '../names.ts';
import { asDraftJob } from './schema.ts';

/** Sets the same annotation and owner reference as `kubectl create job --from`. */
export function draftFromCronJob(cronJob: Manifest, name: string | undefined): Draft {
  const template = (cronJob as { spec?: { jobTemplate?: JobManifest } }).spec?.jobTemplate;
  const owner = { apiVersion: 'batch/v1', kind: 'CronJob', name: nameOf(cronJob), uid: uidOf(cronJob) };
  const metadata = {
    name: name ?? randomName(nameOf(cronJob)),
    namespace: namespaceOf(cronJob),
    labels: template?.metadata?.labels,
    annotations: { 'cronjob.kubernetes.io/instantiate': 'manual', ...template?.metadata?.annotations },
    // No blockOwnerDeletion, which would need a permission on cronjobs/finalizers.
    ownerReferences: [{ ...owner, controller: true }],
  };
  const job = { apiVersion: 'batch/v1', kind: 'Job', metadata, spec: template?.spec };
  return { job: asDraftJob(job, `cronjob/${nameOf(cronJob)}`), owned: [], named: name !== undefined };
}
