import { indexesIn } from '../support/index-ranges.ts';
import { isIndexed, rankCountOf } from '../objects/job.ts';
import type { Job, Pod } from '../objects/kubernetes.ts';
import type { PodHistory } from '../state/pod-history.ts';
import type { IndexGroup, JobReport, State } from '../state/report.ts';
import { succeededPods, type ResultItem } from '../state/result.ts';

/** One of the successes that a Job needs, and the pod that achieved it, if one did and is known. */
export type Completion = Pick<ResultItem, 'index' | 'state' | 'exitCode'> & { pod: Pod | undefined };

/** In order: one, or one for each index or completion. */
export function completionsOf(job: Job, report: JobReport, pods: readonly PodHistory[]): Completion[] {
  const count = job.spec?.completions ?? 1;
  const wholeJob = { index: report.sweep?.index ?? null, state: report.state, exitCode: report.exitCode };
  if (job.parent && rankCountOf(job) > 0) {
    // Until the JobSet succeeds, a rank that has ended may still be started again.
    const succeeded = succeededPods(report.state === 'succeeded' ? pods : []);
    return Array.from({ length: rankCountOf(job) }, (_, index) => ({ ...wholeJob, index, pod: succeeded.get(index) }));
  }
  if (count <= 1 && (!isIndexed(job) || report.sweep)) {
    // A pod that is stopped may save its work and exit 0, though its Job goes on.
    return [{ ...wholeJob, pod: report.state === 'succeeded' ? [...succeededPods(pods).values()].at(-1) : undefined }];
  }
  if (isIndexed(job)) return indexCompletions(report, succeededPods(pods));
  const succeeded = pods
    .filter(({ pod }) => pod.status?.phase === 'Succeeded')
    .sort((a, b) => Number(a.stoppedAt !== undefined) - Number(b.stoppedAt !== undefined))
    .slice(0, report.counts.succeeded);
  return Array.from({ length: count }, (_, position) => {
    const pod = succeeded[position]?.pod;
    return pod ? { index: null, state: 'succeeded', exitCode: 0, pod } : { ...wholeJob, pod };
  });
}

function indexCompletions(report: JobReport, succeeded: ReadonlyMap<number | null, Pod>): Completion[] {
  const latestPods = new Map(report.pods.map((pod) => [pod.index, pod]));
  const failedCode = (index: number): number =>
    latestPods.get(index)?.containers.find(({ role, exitCode }) => role !== 'sidecar' && exitCode)?.exitCode ?? 1;
  const completions = report.indexes.flatMap(({ outcome, ranges }) =>
    indexesIn(ranges).map((index) => ({
      index,
      state: stateOfIndex(outcome, report),
      exitCode: outcome === 'succeeded' ? 0 : outcome === 'failed' ? failedCode(index) : null,
      pod: outcome === 'succeeded' ? succeeded.get(index) : undefined,
    })),
  );
  return completions.sort((a, b) => a.index - b.index);
}

function stateOfIndex(outcome: IndexGroup['outcome'], { state }: JobReport): State {
  if (outcome !== 'pending') return outcome;
  return state === 'running' ? 'starting' : state;
}
