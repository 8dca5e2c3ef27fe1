import { nameOf, uidOf } from '../objects/kubernetes.ts';
import type { Kind } from './kind.ts';

/** A batch Job on its own. */
export const jobKind: Kind = {
  noun: 'Job',
  async findJobs(name, reader) {
    const job = await reader.get(name);
    return job ? [job] : [];
  },
  nameFor: nameOf,
  jobSelector: () => undefined,
  missingJobs: () => [],
  workloadOwnerUid: uidOf,
  jobsToSuspend: (jobs) => jobs,
};
