import type { Cluster } from '../cluster/cluster.ts';
import type { EndEvent } from '../events/events.ts';
import { refOf } from '../events/job-ref.ts';
import type { Job } from '../objects/kubernetes.ts';
import { untilAborted } from '../support/abort.ts';
import { reportFromJobAlone } from '../track/tracked-job.ts';
import { endingFromError } from './endings.ts';
import type { WaitOptions } from './options.ts';
import { WaitGroup, type WaitGroupOptions } from './wait-group.ts';

/** Follows Jobs that exist, and changes nothing. Resolves to their ends, in the order given. */
export async function waitForJobs(
  cluster: Cluster,
  jobs: readonly Job[],
  options: WaitOptions,
  { labelSelector, startedAt }: Pick<WaitGroupOptions, 'labelSelector' | 'startedAt'> = {},
): Promise<EndEvent[]> {
  const group = new WaitGroup(cluster, jobs, options, { labelSelector, startedAt });
  const started = untilAborted(group.start(), group.signal);
  const waitFor = async (job: Job): Promise<EndEvent> => {
    const ending = await started
      .then(async () => (await group.follow(job)).ending)
      .catch((error: unknown) => endingFromError(error, reportFromJobAlone(cluster, job)));
    const end = { type: 'end', job: refOf(job), ending } as const;
    group.end(end);
    return end;
  };
  return Promise.all(jobs.map(waitFor)).finally(() => group.close());
}
