import type { Cluster } from '../cluster/cluster.ts';
import { lastWordsIn, needsLastWords } from '../state/last-words.ts';
import type { TrackedJob } from '../track/tracked-job.ts';
import { lastLinesWithin } from './last-lines.ts';

/** Each read goes through to a kubelet. */
const MAX_READS = 30;
const TABLE_TIMEOUT_MS = 1000;

type FailedJob = Pick<TrackedJob, 'report' | 'pods'>;

/**
 * Reads the last log line of Jobs that failed with only an exit code, for a bounded number of them. A termination
 * message from `FallbackToLogsOnError` would cost no request, but would show the log to everyone who may list pods.
 */
export class LastWordsReader {
  readonly #cluster: Cluster;
  readonly #timeoutMs: number;
  #readsLeft = MAX_READS;

  constructor(cluster: Cluster, timeoutMs: number) {
    this.#cluster = cluster;
    this.#timeoutMs = timeoutMs;
  }

  async read(job: FailedJob, signal: AbortSignal): Promise<string | undefined> {
    if (!needsLastWords(job.report) || this.#readsLeft-- <= 0) return undefined;
    return lastWordsIn((await lastLinesWithin(this.#timeoutMs, this.#cluster, job, signal)) ?? []);
  }
}

/** For a table of Jobs, by uid. Those that failed last come first. */
export async function lastWordsOf(
  cluster: Cluster,
  jobs: readonly FailedJob[],
  signal: AbortSignal,
): Promise<Map<string, string | undefined>> {
  const reader = new LastWordsReader(cluster, TABLE_TIMEOUT_MS);
  const endOf = ({ report }: FailedJob): number => Date.parse(report.finishedAt ?? '') || 0;
  const failed = jobs.filter(({ report }) => needsLastWords(report)).sort((a, b) => endOf(b) - endOf(a));
  return new Map(
    await Promise.all(failed.map(async (job) => [job.report.uid, await reader.read(job, signal)] as const)),
  );
}
