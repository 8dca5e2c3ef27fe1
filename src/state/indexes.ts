import { isIndexed, MAX_JOBS, verdictOf } from '../objects/job.ts';
import { countIndexes, indexesIn, parseIndexRanges } from '../support/index-ranges.ts';
import type { Job } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import type { IndexGroup, PodReport } from './report.ts';

type IndexStatus = Pick<IndexGroup, 'outcome' | 'cause'>;

const ORDER: IndexGroup['outcome'][] = ['failed', 'stuck', 'running', 'pending', 'succeeded'];
const SUCCEEDED: IndexStatus = { outcome: 'succeeded', cause: null };

/** The indexes of an Indexed Job, grouped by outcome and cause. `pods` are oldest first. */
export function indexGroupsOf(job: Job, pods: readonly PodReport[]): IndexGroup[] {
  if (!isIndexed(job)) return [];
  const completed = new Set(indexesIn(parseIndexRanges(job.status?.completedIndexes)));
  const failed = new Set(indexesIn(parseIndexRanges(job.status?.failedIndexes)));
  const latestPods = new Map(pods.map((pod) => [pod.index, pod]));
  const hasFailed = verdictOf(job)?.type === 'Failed';
  const groups = new Map<string, IndexGroup>();
  for (let index = 0; index < (job.spec?.completions ?? 0); index++) {
    const status = completed.has(index)
      ? SUCCEEDED
      : indexStatusOf(latestPods.get(index), failed.has(index), hasFailed);
    const key = `${status.outcome} ${status.cause}`;
    const group = groups.get(key) ?? { ...status, count: 0, ranges: [] };
    groups.set(key, group);
    group.count++;
    const range = group.ranges.at(-1);
    if (range?.[1] === index - 1) range[1] = index;
    else group.ranges.push([index, index]);
  }
  return [...groups.values()].sort((a, b) => ORDER.indexOf(a.outcome) - ORDER.indexOf(b.outcome));
}

/** Each index that did not succeed would become a Job. The ranks of a distributed run cannot run alone. */
export function canRerunFailedIndexes(job: Job): boolean {
  if (!isIndexed(job) || verdictOf(job)?.type !== 'Failed' || job.metadata?.annotations?.[MARK.nodes]) return false;
  const count = (job.spec?.completions ?? 0) - countIndexes(parseIndexRanges(job.status?.completedIndexes));
  return count > 0 && count <= MAX_JOBS;
}

function indexStatusOf(pod: PodReport | undefined, isFailed: boolean, jobHasFailed: boolean): IndexStatus {
  const cause = pod?.message ?? null;
  if (isFailed || (jobHasFailed && pod?.phase === 'Failed' && !pod.deleted)) return { outcome: 'failed', cause };
  if (jobHasFailed) return { outcome: 'pending', cause: 'the Job ended first' };
  if (pod?.phase === 'Succeeded') return SUCCEEDED;
  if (!pod || pod.deleted) return { outcome: 'pending', cause: null };
  if (pod.stuck) return { outcome: 'stuck', cause };
  return pod.phase === 'Running' ? { outcome: 'running', cause: null } : { outcome: 'pending', cause };
}
