import { maxRestartsOf } from '../../objects/job.ts';
import type { JobManifest } from '../../objects/manifest.ts';
import { MARK } from '../../objects/marks.ts';
import type { Draft, Edit, EnvVar } from '../draft.ts';
import { withoutKeys } from '../json.ts';
import type { JobSettings } from '../settings/settings.ts';
import { mapContainers } from '../sweep.ts';

/** 0 in the first attempt, as in a JobSet's own count. */
export const ATTEMPT_VARIABLE = 'KJOB_RESTART_ATTEMPT';

export const fromAnnotation = (name: string, key: string): EnvVar => ({
  name,
  valueFrom: { fieldRef: { fieldPath: `metadata.annotations['${key}']` } },
});

/** Applies `--retries` to a distributed run. A copy keeps the number, and starts again from its first attempt. */
export function editRestarts({ job, pod }: Edit, { retries, noRerun }: JobSettings): void {
  const inherited = maxRestartsOf(job);
  const count = noRerun ? 0 : (retries ?? inherited);
  const others = withoutKeys(job.metadata.annotations, [MARK.maxRestarts]);
  job.metadata.annotations = count > 0 ? { ...others, [MARK.maxRestarts]: String(count) } : others;
  if (inherited === 0) return;
  for (const container of pod.containers) container.env = container.env?.filter((variable) => !isOurs(variable));
}

const isOurs = ({ name, valueFrom }: EnvVar): boolean => name === ATTEMPT_VARIABLE && valueFrom !== undefined;

/** Call it after hashing. The variable comes first, so that `$(NAME)` in the others can refer to it. */
export function withAttemptVariable(draft: Draft): Draft {
  if (maxRestartsOf(draft.job) === 0) return draft;
  const job = mapContainers(draft.job, (container) =>
    container.name?.startsWith('kjob-') || container.env?.some(({ name }) => name === ATTEMPT_VARIABLE)
      ? container
      : { ...container, env: [fromAnnotation(ATTEMPT_VARIABLE, MARK.restartAttempt), ...(container.env ?? [])] },
  );
  return { ...draft, job: atAttempt(job, 0) };
}

/** The same submission, as it is created after that many restarts. */
export function atAttempt<T extends JobManifest>(job: T, restartAttempt: number): T {
  const template = job.spec?.template;
  const annotations = { ...template?.metadata?.annotations, [MARK.restartAttempt]: String(restartAttempt) };
  return { ...job, spec: { ...job.spec, template: { ...template, metadata: { ...template?.metadata, annotations } } } };
}
