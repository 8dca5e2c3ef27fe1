import type { Cluster } from '../../cluster/cluster.ts';
import { needsLastWords } from '../../state/last-words.ts';
import type { TrackedJob } from '../../track/tracked-job.ts';

/** The `lastWords` of a `jobTable`. Where no Job needs any, the code that reads logs is not even loaded. */
export async function lastWordsForTable(
  cluster: Cluster,
  jobs: readonly TrackedJob[],
  signal: AbortSignal,
): Promise<Map<string, string | undefined> | undefined> {
  if (!jobs.some(({ report }) => needsLastWords(report))) return undefined;
  return (await import('../../logs/last-words.ts')).lastWordsOf(cluster, jobs, signal);
}
