import { nameOf } from '../objects/kubernetes.ts';
import type { Kind } from './kind.ts';

/** A batch Job on its own. */
export const jobKind: Kind = {
  noun: 'Job',
  async findJobs(name, reader) {
    const job = await reader.get(name);
    return job ? [job] : [];
  },
  nameFor: (job) => (job.parent ? undefined : nameOf(job)),
  jobSelector: () => undefined,
  missingJobs: () => [],
  jobsToSuspend: (jobs) => jobs,
};
