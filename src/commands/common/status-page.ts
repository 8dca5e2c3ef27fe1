import type { Cluster } from '../../cluster/cluster.ts';
import { statusText, type StatusTextOptions } from '../../output/status-text.ts';
import { failedContainerOf } from '../../state/last-words.ts';
import type { JobDescription } from '../../track/describe.ts';

/** A node that is down answers for its logs only after half a minute. */
const LOG_TIMEOUT_MS = 2000;

/** The lines of `status` for one Job. Only a container that has failed costs a request, for the end of its log. */
export async function statusPage(
  cluster: Cluster,
  { report, usage, pods }: JobDescription,
  options: StatusTextOptions,
  signal: AbortSignal,
): Promise<string[]> {
  const culprit = failedContainerOf(report);
  const failed = { report: { ...report, culprit }, pods };
  const lines =
    culprit &&
    (await (await import('../../logs/last-lines.ts')).lastLinesWithin(LOG_TIMEOUT_MS, cluster, failed, signal));
  const log = culprit && lines ? { ...culprit, lines } : undefined;
  return statusText({ report, queueUsage: usage, log, now: cluster.now() }, options);
}
