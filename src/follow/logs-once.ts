import type { Cluster } from '../cluster/cluster.ts';
import { nameOf, namespaceOf, type Job } from '../objects/kubernetes.ts';
import { containersOf } from '../objects/pod.ts';
import { UserError } from '../support/errors.ts';
import { listed } from '../support/text.ts';
import type { EventSink, Source } from './events.ts';
import { LogEvents, type LogOptions } from './log-events.ts';
import { surveyJobs } from './survey.ts';
import type { Tracker } from './tracker.ts';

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
  if (options.logDir === undefined) checkPod(trackers, options.pod);
  checkContainer(trackers, options.container);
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

function checkPod(trackers: readonly Tracker[], wanted: string | undefined): void {
  const names = trackers.flatMap(({ pods }) => pods.map(({ pod }) => nameOf(pod)));
  if (wanted === undefined || names.includes(wanted)) return;
  throw new UserError(`the Job has no pod named "${wanted}"`, {
    nextStep: names.length > 0 ? `Its pods are: ${listed(names)}.` : 'It has none now.',
  });
}

/** A webhook may add containers that the template does not have. */
export function checkContainer(jobs: readonly Pick<Tracker, 'job' | 'pods'>[], wanted: string | undefined): void {
  const pods = jobs.flatMap(({ job, pods: own }) => [{ spec: job.spec?.template?.spec }, ...own.map(({ pod }) => pod)]);
  const names = [...new Set(pods.flatMap(containersOf).map(({ name }) => name))];
  if (wanted === undefined || names.includes(wanted)) return;
  throw new UserError(`the Job has no container named "${wanted}"`, {
    nextStep: `Its containers are: ${listed(names)}.`,
  });
}
