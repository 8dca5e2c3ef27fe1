import { namespaceOf } from '../objects/kubernetes.ts';
import { UserError } from '../support/errors.ts';
import { KINDS } from './kinds.ts';
import type { NameForm } from './name-form.ts';

/** `job/NAME` or `job.batch/NAME`: the Job with that name, or else the sweep. */
export const jobForm: NameForm = {
  prefix: /^jobs?(\.v1)?(\.batch)?\//i,
  label: (name) => `job/${name}`,
  isReadOnly: false,
  async find(name, reader) {
    for (const kind of KINDS) {
      const jobs = await kind.findJobs(name, reader);
      if (jobs.length > 0) return { kind, namespace: reader.namespace, name, jobs };
    }
    return undefined;
  },
  select(name, candidates) {
    for (const kind of KINDS) {
      const jobs = candidates.filter((job) => kind.nameFor(job) === name);
      if (jobs[0]) return { kind, namespace: namespaceOf(jobs[0]), name, jobs };
    }
    return undefined;
  },
  jobNames: (name) => [name, `${name}-0`],
  notFound(name, { namespace }) {
    const nouns = KINDS.map(({ noun }) => noun).join(' or ');
    return Promise.resolve(
      new UserError(`there is no ${nouns} named "${name}" in namespace ${namespace}`, {
        nextStep: `See those that exist with: kubectl kjob list -n ${namespace}`,
      }),
    );
  },
};
