import type { Cluster } from '../cluster/cluster.ts';
import { namespaceOf, type Job } from '../objects/kubernetes.ts';
import type { EventSink, Source } from './events.ts';
import { LogEvents, type LogOptions } from './log-events.ts';
import { surveyJobs } from './survey.ts';

/** Sends what the Jobs have logged so far, with no watch. */
export async function printLogsOnce(
  cluster: Cluster,
  jobs: readonly Job[],
  options: LogOptions,
  sink: EventSink,
  signal: AbortSignal,
): Promise<void> {
  const { trackers, forbidden } = await surveyJobs(cluster, namespaceOf(jobs[0] ?? {}), jobs, signal);
  const noteAccess = (source: Source, readable: boolean): void => void sink({ type: 'access', source, readable });
  if (forbidden.includes('pods')) return noteAccess('pods', false);
  await Promise.all(
    trackers.map(async (tracker) => {
      const logs = new LogEvents({ cluster, sink, noteAccess }, tracker, options, signal);
      await logs.finish({ podsAreStopping: false }).finally(() => logs.stop());
      const { state, message, finishedAt } = tracker.report;
      if (tracker.assessment.memory.mayHaveStarted || finishedAt) return;
      await sink({
        type: 'notice',
        job: tracker.ref,
        message: `no logs yet: it is ${state}${message && ` (${message})`}; -f waits for them`,
      });
    }),
  );
}
