import type { JobManifest } from '../objects/manifest.ts';

/** Labels and annotations that ask a controller to delete the object after a time. */
const EXPIRY_KEYS = ['janitor/ttl', 'janitor/expires', 'cleanup.kyverno.io/ttl'];
const ARGO_KEYS = ['hook', 'hook-delete-policy', 'tracking-id'].map((key) => `argocd.argoproj.io/${key}`);

/** For `--reattach`, which takes a Job that is gone for one that never ran. */
export function removalWarnings(jobs: readonly JobManifest[]): string[] {
  const removers = new Set(jobs.flatMap(removersOf));
  return [...removers].map((remover) => `warning: once ${remover} has removed the Job, --reattach will run it again`);
}

function removersOf({ metadata, spec }: JobManifest): string[] {
  const marks = { ...metadata?.labels, ...metadata?.annotations };
  const owners = (metadata?.ownerReferences ?? []).map(({ kind = '', name }) =>
    kind === 'CronJob' ? `the history limit of cronjob/${name}` : `deleting its owner, ${kind.toLowerCase()}/${name},`,
  );
  return [
    ...(spec?.ttlSecondsAfterFinished == null ? [] : ['its TTL']),
    ...owners,
    // With no delete policy, Helm deletes the object of a hook's name before it runs that hook.
    ...(marks['helm.sh/hook'] ? ["Helm's hook delete policy"] : []),
    ...(ARGO_KEYS.some((key) => marks[key]) ? ['a sync by Argo CD'] : []),
    ...EXPIRY_KEYS.filter((key) => marks[key] && marks[key] !== 'forever').map((key) => `its ${key}`),
  ];
}
