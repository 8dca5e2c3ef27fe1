import type { Cluster } from '../cluster/cluster.ts';
import { readLog } from '../cluster/pod-log.ts';
import { isIndexed, mainContainerOf, resultMarkOf } from '../objects/job.ts';
import { indexesIn } from '../support/index-ranges.ts';
import type { Job, Pod } from '../objects/kubernetes.ts';
import { RESULT_SIDECAR } from '../objects/marks.ts';
import { decodeSidecarLog } from '../objects/result-encoding.ts';
import type { IndexGroup, JobReport, State } from '../state/report.ts';
import { resultInMessage, succeededPods, UNDECLARED, type Result, type ResultItem } from '../state/result.ts';
import { absentPoints } from '../state/sweep.ts';
import { Semaphore } from '../support/semaphore.ts';
import { explain } from '../support/errors.ts';
import type { TrackedJob } from '../track/tracked-job.ts';

type Part = Pick<ResultItem, 'index' | 'state' | 'exitCode'> & { pod: Pod | undefined };

const sidecarReads = new Semaphore(16);

/** The Job's results in order: one, or one for each index or completion. Only succeeded pods count. */
export function resultsOf(cluster: Cluster, tracker: TrackedJob, signal: AbortSignal): Promise<ResultItem[]> {
  const { job, report } = tracker;
  const parts = partsOf(tracker);
  const alone = parts.length === 1 && !isIndexed(job) && report.sweep === null;
  return Promise.all(
    parts.map(async ({ pod, ...part }) => {
      const result = pod ? await resultOf(cluster, job, pod, signal) : absence(part.state, tracker);
      return { job: report.name, params: report.params, alone, ...part, result };
    }),
  );
}

function partsOf({ job, report, pods }: TrackedJob): Part[] {
  const succeeded = succeededPods(pods);
  const completions = job.spec?.completions ?? 1;
  const whole = { index: report.sweep?.index ?? null, state: report.state, exitCode: report.exitCode };
  if (completions <= 1 && (!isIndexed(job) || report.sweep)) {
    // A pod that is stopped may save its work and exit 0, though its Job goes on.
    return [{ ...whole, pod: report.state === 'succeeded' ? [...succeeded.values()].at(-1) : undefined }];
  }
  if (!isIndexed(job)) {
    const done = pods
      .filter(({ pod }) => pod.status?.phase === 'Succeeded')
      .sort((a, b) => Number(a.stoppedAt !== undefined) - Number(b.stoppedAt !== undefined))
      .slice(0, report.counts.succeeded);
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

function absence(state: State | null, tracker: TrackedJob): Result {
  if (state !== 'succeeded')
    return { kind: 'missing', problem: state === 'failed' ? 'it failed' : `it is ${state}, and has not succeeded` };
  return {
    kind: 'gone',
    problem: tracker.podsAreReadable ? 'its pod was deleted, and the result with it' : 'you may not list pods',
  };
}

/** Any container can leave a termination message, whoever made its Job. */
function undeclaredResult(job: Job, pod: Pod): Result {
  const container = mainContainerOf(job) ?? '';
  const result = resultInMessage(pod, { version: 1, via: 'message', path: '', container });
  return result.kind === 'missing' ? UNDECLARED : result;
}

async function resultOf(cluster: Cluster, job: Job, pod: Pod, signal: AbortSignal): Promise<Result> {
  const mark = resultMarkOf(job);
  if (!mark) return undeclaredResult(job, pod);
  if (mark.via === 'message') return resultInMessage(pod, mark);
  const read = (): Promise<Buffer> => readLog(cluster, pod, { container: RESULT_SIDECAR }, signal);
  try {
    const decoded = decodeSidecarLog(await sidecarReads.run(() => cluster.client.retry(read, signal)));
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

/** The results of a sweep in the order of its points, with an entry for each point that has no Job. */
export async function sweepResultsOf(
  cluster: Cluster,
  sweep: string,
  trackers: readonly TrackedJob[],
  signal: AbortSignal,
): Promise<ResultItem[]> {
  const present = await Promise.all(
    trackers.map(async (tracker) => ({
      index: tracker.report.sweep?.index ?? null,
      items: await resultsOf(cluster, tracker, signal),
    })),
  );
  const absent = absentPoints(
    sweep,
    trackers.flatMap(({ report }) => report.sweep ?? []),
  ).map(({ job, index }) => ({ index, items: [absentPoint(job, index, null)] }));
  const placeOf = ({ index }: { index: number | null }): number => index ?? Number.MAX_SAFE_INTEGER;
  return [...present, ...absent].sort((a, b) => placeOf(a) - placeOf(b)).flatMap(({ items }) => items);
}

export function absentPoint(job: string, index: number | null, params: ResultItem['params']): ResultItem {
  const result = { kind: 'gone', problem: 'its Job was never submitted, or is deleted' } as const;
  return { job, index, params, state: null, exitCode: null, alone: false, result };
}
