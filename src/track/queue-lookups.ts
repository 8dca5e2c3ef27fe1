import { hasCode } from '../cluster/errors.ts';
import { jobNameByUid, readPositions } from '../cluster/kueue.ts';
import { ignoreError, noteIgnored } from '../support/debug.ts';
import type { FeedContext } from './feed.ts';
import type { JobNameNeed, PositionNeed } from './queries.ts';

const MIN_POSITIONS = 1000;

/** The positions in a LocalQueue by Job uid; undefined where they cannot be read. */
export async function lookUpPositions(
  { cluster, cache, signal }: FeedContext,
  { namespace, queue }: PositionNeed,
  waitingJobs: number,
): Promise<ReadonlyMap<string, number> | undefined> {
  const limit = Math.max(MIN_POSITIONS, waitingJobs * 2);
  try {
    return await readPositions(cluster, { namespace, name: queue, limit }, signal);
  } catch (error) {
    if (hasCode(error, 403) && !error.isTransient) cache.setAccess('positions', 'forbidden');
    return signal.aborted ? undefined : noteIgnored(`read the positions in queue ${queue}`, error);
  }
}

/** Caches the name of a Job that is known only by its uid. One in another namespace is not found. */
export async function lookUpJobName(
  { cluster, cache, signal }: FeedContext,
  { namespace, uid }: JobNameNeed,
): Promise<void> {
  const name = await jobNameByUid(cluster, namespace, uid, signal).catch(ignoreError('name a preempting Job', signal));
  if (name) cache.setJobName(uid, name);
}
