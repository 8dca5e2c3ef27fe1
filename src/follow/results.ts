import type { Cluster } from '../cluster/cluster.ts';
import { readLog } from '../cluster/pod-log.ts';
import { indexesIn, isIndexed, mainContainerOf, resultMarkOf } from '../objects/job.ts';
import type { Pod } from '../objects/kubernetes.ts';
import { RESULT_SIDECAR, type ResultMark } from '../objects/marks.ts';
import { decodeSidecarLog } from '../objects/result-encoding.ts';
import type { IndexGroup, JobReport, State } from '../state/report.ts';
import { resultInMessage, succeededPods, type Result, type ResultItem } from '../state/result.ts';
import { Places } from '../support/async.ts';
import { explain } from '../support/errors.ts';
import type { Tracker } from './tracker.ts';

type Part = Pick<ResultItem, 'index' | 'state' | 'exitCode'> & { pod: Pod | undefined };

const sidecarReads = new Places(16);

/** The Job's results in order: one, or one for each index or completion. Only succeeded pods count. */
export function resultsOf(cluster: Cluster, tracker: Tracker, signal: AbortSignal): Promise<ResultItem[]> {
  const { job, report } = tracker;
  // Any container can leave a termination message, whoever made its Job.
  const mark = resultMarkOf(job) ?? {
    version: 1,
    via: 'message',
    path: '/dev/termination-log',
    container: mainContainerOf(job) ?? '',
  };
  const parts = partsOf(tracker);
  const alone = parts.length === 1 && !isIndexed(job) && report.sweep === null;
  return Promise.all(
    parts.map(async ({ pod, ...part }) => {
      const result = pod ? await resultOf(cluster, pod, mark, signal) : absence(part.state, tracker);
      return { job: report.name, params: report.params, alone, ...part, result };
    }),
  );
}

function partsOf({ job, report, pods }: Tracker): Part[] {
  const succeeded = succeededPods(pods);
  const completions = job.spec?.completions ?? 1;
  const whole = { index: report.sweep?.index ?? null, state: report.state, exitCode: report.exitCode };
  if (completions <= 1 && (!isIndexed(job) || report.sweep)) {
    return [{ ...whole, pod: report.state === 'failed' ? undefined : [...succeeded.values()].at(-1) }];
  }
  if (!isIndexed(job)) {
    const done = pods.filter(({ pod }) => pod.status?.phase === 'Succeeded');
    return Array.from({ length: completions }, (_, place) => {
      const pod = done[place]?.pod;
      return pod ? { index: null, state: 'succeeded', exitCode: 0, pod } : { ...whole, pod };
    });
  }
  const latestPods = new Map(report.pods.map((pod) => [pod.index, pod]));
  const parts = report.indexes.flatMap(({ outcome, ranges }) =>
    indexesIn(ranges).map((index) => {
      const exit = latestPods.get(index)?.containers.find(({ role, exitCode }) => role !== 'sidecar' && exitCode);
      const exitCode = { succeeded: 0, failed: exit?.exitCode ?? 1 }[outcome as string] ?? null;
      return {
        index,
        state: stateOfIndex(outcome, report),
        exitCode,
        pod: outcome === 'succeeded' ? succeeded.get(index) : undefined,
      };
    }),
  );
  return parts.sort((a, b) => a.index - b.index);
}

function stateOfIndex(outcome: IndexGroup['outcome'], { state }: JobReport): State {
  if (outcome !== 'pending') return outcome;
  return state === 'running' ? 'starting' : state;
}

function absence(state: State | null, tracker: Tracker): Result {
  if (state !== 'succeeded')
    return { kind: 'missing', problem: state === 'failed' ? 'it failed' : `it is ${state}, and has not succeeded` };
  return {
    kind: 'gone',
    problem: tracker.podsAreReadable ? 'its pod was deleted, and the result with it' : 'you may not list pods',
  };
}

async function resultOf(cluster: Cluster, pod: Pod, mark: ResultMark, signal: AbortSignal): Promise<Result> {
  if (mark.via === 'message') return resultInMessage(pod, mark);
  const read = (): Promise<Buffer> => readLog(cluster, pod, { container: RESULT_SIDECAR }, signal);
  try {
    const decoded = decodeSidecarLog(await sidecarReads.use(() => cluster.client.persist(read, signal)));
    if (decoded.kind === 'whole') return decoded;
    if (decoded.kind === 'missing') return { kind: 'missing', problem: `nothing was written to ${mark.path}` };
    const tooLarge =
      decoded.kind === 'tooLarge' &&
      `its ${decoded.size} bytes are over the limit of 4 MiB; write it to a volume instead`;
    return { kind: 'cut', problem: tooLarge || "the sidecar's log is incomplete, or the node has removed it" };
  } catch (error) {
    signal.throwIfAborted();
    return { kind: 'gone', problem: `the sidecar's log cannot be read: ${explain(error)}` };
  }
}

/** Adds an entry for each point of a sweep that has no Job. */
export function withAbsentPoints(items: ResultItem[], sweep: JobReport['sweep']): ResultItem[] {
  // After --only-failed the points keep the array's indexes, so the absent ones cannot be named.
  if (!sweep || items.some(({ index }) => (index ?? 0) >= sweep.size)) return items;
  const byJob = new Map<string, ResultItem[]>();
  for (const item of items) if (!byJob.get(item.job)?.push(item)) byJob.set(item.job, [item]);
  if (byJob.size >= sweep.size) return items;
  return Array.from({ length: sweep.size }, (_, index) => `${sweep.name}-${index}`).flatMap(
    (job, index) => byJob.get(job) ?? absentPoint(job, index, null),
  );
}

export function absentPoint(job: string, index: number | null, params: ResultItem['params']): ResultItem {
  const result = { kind: 'gone', problem: 'its Job was never submitted, or is deleted' } as const;
  return { job, index, params, state: null, exitCode: null, alone: false, result };
}
