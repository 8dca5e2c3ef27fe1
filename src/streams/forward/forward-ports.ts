import type { Cluster } from '../../cluster/cluster.ts';
import type { EventSink } from '../../events/events.ts';
import type { Target } from '../../kinds/kind.ts';
import { isEnd, type JobReport } from '../../state/report.ts';
import type { WaitLimits } from '../../wait/limits.ts';
import type { ContainerChoice } from '../container-choice.ts';
import { ContainerTracker } from '../container-tracker.ts';
import { checkStreamPermission } from '../permission.ts';
import { Forwarder } from './forwarder.ts';
import type { ForwardedPort } from './listen.ts';
import type { PortMapping } from './port-mappings.ts';

export type ForwardOptions = {
  mappings: readonly PortMapping[];
  choice: ContainerChoice;
  /** They apply to the wait for the first running pod. */
  limits: WaitLimits;
  onListening(ports: ForwardedPort[]): void;
  /** Gets the Job's reports, and a `notice` for a connection that failed. */
  sink: EventSink;
  signal: AbortSignal;
};

/** Forwards until the Job ends, and resolves to its last report. If the signal aborts, it frees the ports and rejects. */
export async function forwardPorts(cluster: Cluster, target: Target, options: ForwardOptions): Promise<JobReport> {
  const { mappings, choice, limits, sink, signal } = options;
  await checkStreamPermission(cluster, target.namespace, 'portforward', signal);
  const tracker = await ContainerTracker.start(cluster, target, choice, { sink, limits, signal });
  const forwarder = new Forwarder(cluster, {
    findPod: (connectionSignal) => tracker.waitForRunning(connectionSignal),
    warn: (message) => void sink({ type: 'notice', job: null, message }),
    signal,
  });
  try {
    // For a Job that has ended, `waitForRunning` has the error.
    if (!isEnd(tracker.tracked.report.state)) options.onListening(await forwarder.listen(mappings));
    await tracker.waitForRunning(signal);
    return await tracker.waitForEnd(signal);
  } finally {
    await forwarder.close();
    tracker.stop();
  }
}
