import type { Cluster } from '../cluster/cluster.ts';
import { readLog } from '../cluster/pod-log.ts';
import { instancesOf } from './instances.ts';
import { isKubeletErrorText } from './kubelet-error.ts';
import { timeOfLine } from './lines/timestamps.ts';
import { nameOf } from '../objects/kubernetes.ts';
import { AbortScope } from '../support/abort.ts';
import { ignoreError } from '../support/debug.ts';
import { forEachLine } from '../support/log-lines.ts';
import type { TrackedJob } from '../track/tracked-job.ts';

const LAST_LINES = 10;
const MAX_LINE_LENGTH = 1000;

/** Like `lastLinesOf`, and undefined too if the node takes longer than that. */
export async function lastLinesWithin(
  timeoutMs: number,
  cluster: Cluster,
  job: Pick<TrackedJob, 'report' | 'pods'>,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const scope = new AbortScope(signal);
  let lines: string[] | undefined;
  const reading = lastLinesOf(cluster, job, scope.signal).then((read) => (lines = read));
  await cluster.clock.waitAtMost(timeoutMs, reading).finally(() => scope.close());
  return lines;
}

/** The end of the failed container's log; undefined if it cannot be read. */
export async function lastLinesOf(
  cluster: Cluster,
  { report, pods }: Pick<TrackedJob, 'report' | 'pods'>,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const { culprit } = report;
  const pod = pods.find((history) => !history.gone && nameOf(history.pod) === culprit?.pod)?.pod;
  const instance =
    pod && instancesOf(pod).findLast(({ container, hasEnded }) => hasEnded && container === culprit?.container);
  if (!pod || !instance) return undefined;
  const query = {
    container: instance.container,
    previous: instance.isPrevious,
    tailLines: LAST_LINES,
    timestamps: true,
  };
  const bytes = await cluster.client
    .retryBriefly(() => readLog(cluster, pod, query, signal), signal)
    .catch(ignoreError('read the last lines of the log', signal));
  if (!bytes) return undefined;
  const lines: string[] = [];
  const stamped = timeOfLine(bytes) !== undefined;
  if (!stamped && isKubeletErrorText(bytes)) return lines;
  forEachLine({ bytes, stamped }, (start, textStart, end) => {
    // The kubelet's own errors have no timestamp. Of a progress bar, a terminal would show the last state.
    if (stamped && timeOfLine(bytes, start) === undefined) return;
    lines.push(bytes.toString('utf8', textStart, end).trimEnd().split('\r').at(-1)?.slice(0, MAX_LINE_LENGTH) ?? '');
  });
  return lines.slice(-LAST_LINES);
}
