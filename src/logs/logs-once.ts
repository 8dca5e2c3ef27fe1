import type { Cluster } from '../cluster/cluster.ts';
import { verdictOf } from '../objects/job.ts';
import { condition, namespaceOf, type Job } from '../objects/kubernetes.ts';
import type { EventSink, OptionalSource } from '../events/events.ts';
import type { LogSelection } from './log-choice.ts';
import { LogEvents } from './log-events.ts';
import { surveyJobs } from '../track/survey.ts';
import type { TrackedJob } from '../track/tracked-job.ts';

/** Sends what the Jobs have logged so far, with no watch. */
export async function printLogsOnce(
  cluster: Cluster,
  jobs: readonly Job[],
  options: LogSelection,
  sink: EventSink,
  signal: AbortSignal,
): Promise<void> {
  // Events tell why a Job has no logs yet, and of attempts that a suspension ended.
  const withEvents = jobs.some((job) => !verdictOf(job) || condition(job, 'Suspended'));
  const { trackers, forbidden } = await surveyJobs(cluster, namespaceOf(jobs[0] ?? {}), jobs, signal, { withEvents });
  const noteAccess = (source: OptionalSource, readable: boolean): void =>
    void sink({ type: 'access', source, readable });
  if (forbidden.includes('pods')) return noteAccess('pods', false);
  const print = async (tracker: TrackedJob, after: Promise<unknown> | undefined): Promise<void> => {
    const logs = new LogEvents({ cluster, sink, noteAccess }, tracker, { ...options, after }, signal);
    await Promise.all([after, logs.finish({ podsAreStopping: false }).finally(() => logs.stop())]);
    const { state, message, finishedAt, queue } = tracker.report;
    if (tracker.assessment.history.mayHaveStarted || finishedAt || queue?.evictions) return;
    await sink({
      type: 'notice',
      job: tracker.ref,
      message: `no logs yet: it is ${state}${message && ` (${message})`}; -f waits for them`,
    });
  };
  // All are asked for at once, and printed in order.
  await trackers.reduce<Promise<void> | undefined>((before, tracker) => print(tracker, before), undefined);
}
