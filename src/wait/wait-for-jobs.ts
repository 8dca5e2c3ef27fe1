import type { Cluster } from '../cluster/cluster.ts';
import type { Job } from '../objects/kubernetes.ts';
import { untilAborted } from '../support/abort.ts';
import { endingByError } from './endings.ts';
import type { EndEvent } from '../events/events.ts';
import { Session, type SessionOptions } from './session.ts';
import { reportOf } from '../track/survey.ts';
import { refOf } from '../events/job-ref.ts';

/** Follows Jobs that exist, and changes nothing. Resolves to their ends, in the order given. */
export async function waitForJobs(
  cluster: Cluster,
  jobs: readonly Job[],
  options: SessionOptions,
): Promise<EndEvent[]> {
  const session = new Session(cluster, jobs, options);
  const started = untilAborted(session.start(), session.signal);
  const wait = async (job: Job): Promise<EndEvent> => {
    const ending = await started
      .then(async () => (await session.follow(job)).ending)
      .catch((error: unknown) => endingByError(error, reportOf(job, cluster.now())));
    const end = { type: 'end', job: refOf(job), ending } as const;
    session.end(end);
    return end;
  };
  return Promise.all(jobs.map(wait)).finally(() => session.close());
}
