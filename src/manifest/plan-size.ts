import { UserError } from '../support/errors.ts';
import { formatCount } from '../support/text.ts';
import { allContainers, type Draft } from './draft.ts';

/** For all Jobs of a run together. Each Job has its own copy of these lists, while it shares the rest. */
export const MAX_PLAN_ENTRIES = 1_000_000;

/** Refuses `count` Jobs like this one, each with `parameters` more variables, before they are built. */
export function checkPlanSize({ job }: Draft, count: number, parameters = 0): void {
  const pod = job.spec.template.spec;
  const lists = allContainers(pod).flatMap(({ env, volumeMounts }) => [env, volumeMounts]);
  const entries = [allContainers(pod), pod.volumes, ...lists].reduce(
    (sum, list) => sum + (list?.length ?? 0),
    parameters,
  );
  if (entries * count > MAX_PLAN_ENTRIES) throw tooManyEntries();
}

export function tooManyEntries(): UserError {
  return new UserError(
    `the Jobs of this run have more than ${formatCount(MAX_PLAN_ENTRIES)} variables, containers and volumes together`,
    { nextStep: 'Split it into several runs, or put the variables in a ConfigMap for --env-from.' },
  );
}
