import type { Cluster } from '../cluster/cluster.ts';
import { hasCode } from '../cluster/errors.ts';
import { readLog } from '../cluster/pod-log.ts';
import type { Target } from '../kinds/kind.ts';
import { isIndexed, rankCountOf, mainContainerOf, resultMarkOf } from '../objects/job.ts';
import type { Job, Pod } from '../objects/kubernetes.ts';
import { RESULT_SIDECAR } from '../objects/marks.ts';
import { decodeSidecarLog } from '../objects/result-encoding.ts';
import type { State } from '../state/report.ts';
import { resultInMessage, UNDECLARED, type Result, type ResultItem } from '../state/result.ts';
import { explain } from '../support/errors.ts';
import { Semaphore } from '../support/semaphore.ts';
import { readJobs } from '../track/read-once.ts';
import type { TrackedJob } from '../track/tracked-job.ts';
import { completionsOf } from './completions.ts';

const sidecarReads = new Semaphore(16);

/** The Job's results in order: one, or one for each index or completion. Only succeeded pods count. */
export function readResults(
  cluster: Cluster,
  tracked: TrackedJob,
  signal: AbortSignal,
  completions = completionsOf(tracked.job, tracked.report, tracked.pods),
): Promise<ResultItem[]> {
  const { job, report } = tracked;
  const alone = completions.length === 1 && !isIndexed(job) && rankCountOf(job) === 0 && report.sweep === null;
  return Promise.all(
    completions.map(async ({ pod, index, state, exitCode }) => {
      const result = pod ? await readResult(cluster, job, pod, signal) : resultWithoutPod(state, tracked);
      return { job: report.name, params: report.params, alone, index, state, exitCode, result };
    }),
  );
}

/** The results of the target's Jobs in order, with an entry for each Job that it lacks. */
export async function readTargetResults(cluster: Cluster, target: Target, signal: AbortSignal): Promise<ResultItem[]> {
  const { kind, namespace, name, jobs } = target;
  const { trackedJobs } = await readJobs(cluster, namespace, jobs, signal);
  const present = await Promise.all(
    trackedJobs.map(async (tracked) => ({
      index: tracked.report.sweep?.index ?? null,
      items: await readResults(cluster, tracked, signal),
    })),
  );
  const missing = kind
    .missingJobs(name, jobs)
    .map((job) => ({ index: job.index, items: [missingJobResult(job.name, job.index, null)] }));
  const orderOf = ({ index }: { index: number | null }): number => index ?? Number.MAX_SAFE_INTEGER;
  const items = [...present, ...missing].sort((a, b) => orderOf(a) - orderOf(b)).flatMap((job) => job.items);
  // A sweep's point that is asked for by its own name is a Job like any other.
  const isOnePoint = !kind.combineReports && items.length === 1 && present[0]?.index !== null;
  return isOnePoint ? items.map((item) => ({ ...item, alone: true })) : items;
}

export function missingJobResult(job: string, index: number | null, params: ResultItem['params']): ResultItem {
  const result = { kind: 'gone', problem: 'its Job was never submitted, or is deleted' } as const;
  return { job, index, params, state: null, exitCode: null, alone: false, result };
}

function resultWithoutPod(state: State | null, { podAccess }: TrackedJob): Result {
  if (state === 'failed') return { kind: 'missing', problem: 'it failed' };
  if (state !== 'succeeded') return { kind: 'missing', problem: `it is ${state}, and has not succeeded` };
  const problem = podAccess === 'forbidden' ? 'you may not list pods' : 'its pod was deleted, and the result with it';
  return { kind: 'gone', problem };
}

async function readResult(cluster: Cluster, job: Job, pod: Pod, signal: AbortSignal): Promise<Result> {
  const mark = resultMarkOf(job);
  if (!mark) return undeclaredResult(job, pod);
  if (mark.via === 'message') return resultInMessage(pod, mark);
  const read = (): Promise<Buffer> => readLog(cluster, pod, { container: RESULT_SIDECAR }, signal);
  try {
    return resultInSidecarLog(await sidecarReads.run(() => cluster.client.retry(read, signal)), mark.path);
  } catch (error) {
    signal.throwIfAborted();
    return {
      kind: 'gone',
      problem: `the sidecar's log cannot be read: ${explain(error)}`,
      isTransient: !hasCode(error, 403, 404),
    };
  }
}

/** Any container can leave a termination message, whoever created its Job. */
function undeclaredResult(job: Job, pod: Pod): Result {
  const container = mainContainerOf(job) ?? '';
  const result = resultInMessage(pod, { version: 1, via: 'message', path: '', container });
  return result.kind === 'missing' ? UNDECLARED : result;
}

function resultInSidecarLog(log: Buffer, path: string): Result {
  const decoded = decodeSidecarLog(log);
  switch (decoded.kind) {
    case 'whole':
      return decoded;
    case 'missing':
      return { kind: 'missing', problem: `nothing was written to ${path}` };
    case 'stale':
      return { kind: 'missing', problem: `${path} is from an earlier run, and this pod did not write it` };
    case 'tooLarge':
      return {
        kind: 'cut',
        problem: `its ${decoded.size} bytes are over the limit of 4 MiB; write it to a volume instead`,
      };
    case 'cut':
      return { kind: 'cut', problem: "the sidecar's log is incomplete, or the node has removed it", isTransient: true };
  }
}
