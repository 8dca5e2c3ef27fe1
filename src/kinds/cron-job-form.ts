import { belongsToCronJob } from '../objects/job.ts';
import { byCreation, type Job } from '../objects/kubernetes.ts';
import { UserError } from '../support/errors.ts';
import type { Target } from './kind.ts';
import { jobAsTarget } from './kinds.ts';
import type { NameForm } from './name-form.ts';

/** `cronjob/NAME` or `cj/NAME`: the CronJob's newest Job, whether its schedule or a person started it. */
export const cronJobForm: NameForm = {
  prefix: /^(cronjobs?|cj)(\.v1)?(\.batch)?\//i,
  label: (name) => `cronjob/${name}`,
  describeChoice: (name) => `the newest Job of cronjob/${name}`,
  isReadOnly: true,
  // A CronJob puts no label on its Jobs, so only their owner references tell.
  find: async (name, reader) => newestJob(name, await reader.listAll()),
  select: newestJob,
  jobNames: () => undefined,
  async warnOfWait(name, reader) {
    const cronJob = (await reader.getObject('cronjobs', name)) as { spec?: { suspend?: boolean } } | undefined | null;
    if (cronJob === undefined)
      return `warning: there is no CronJob named "${name}" in namespace ${reader.namespace} yet`;
    return cronJob?.spec?.suspend ? `warning: cronjob/${name} is suspended, so its schedule starts no Job` : undefined;
  },
  async notFound(name, reader) {
    const { namespace } = reader;
    if ((await reader.getObject('cronjobs', name)) === undefined) {
      return new UserError(`there is no CronJob named "${name}" in namespace ${namespace}`, {
        nextStep: `See those that exist with: kubectl get cronjobs -n ${namespace}`,
      });
    }
    return new UserError(`no Job in namespace ${namespace} belongs to cronjob/${name}`, {
      nextStep: `It has not run yet, or its Jobs were removed. Wait for one with: kubectl kjob wait cronjob/${name} --next -n ${namespace}`,
    });
  },
};

function newestJob(name: string, jobs: readonly Job[]): Target | undefined {
  const newest = jobs
    .filter((job) => belongsToCronJob(job, name))
    .sort(byCreation)
    .at(-1);
  return newest && jobAsTarget(newest);
}
