import { nameOf } from '../../objects/kubernetes.ts';
import { MARK } from '../../objects/marks.ts';
import { UserError } from '../../support/errors.ts';
import type { Edit } from '../draft.ts';
import type { JobSettings } from '../settings/settings.ts';

export function editCounts({ job }: Edit, { array, completions, parallelism }: JobSettings): void {
  if (job.metadata.annotations?.[MARK.nodes] && (array ?? completions ?? parallelism)) {
    throw new UserError(`job/${nameOf(job)} copies a distributed run, whose ranks all run at once`, {
      nextStep: 'Change their number with --nodes.',
    });
  }
  if (array) Object.assign(job.spec, { completionMode: 'Indexed', completions: array, parallelism: array });
  if (completions) job.spec.completions = completions;
  if (parallelism) job.spec.parallelism = parallelism;
}

/** 0 removes a limit, except for the grace period, which cannot be unlimited. */
export function editTimeLimits({ job, pod }: Edit, { deadline, ttl, gracePeriod }: JobSettings): void {
  if (deadline !== undefined) job.spec.activeDeadlineSeconds = deadline || undefined;
  if (ttl !== undefined) job.spec.ttlSecondsAfterFinished = ttl || undefined;
  if (gracePeriod !== undefined) pod.terminationGracePeriodSeconds = gracePeriod;
}
