import { jobsOf } from '../../kinds/kinds.ts';
import { uidOf, type Job } from '../../objects/kubernetes.ts';
import type { JobReport } from '../../state/report.ts';
import { LiveJobs } from '../../track/live-jobs.ts';
import type { TrackedJob } from '../../track/tracked-job.ts';
import type { AwaitedJobs } from '../../wait/awaited-jobs.ts';
import type { App, Connected } from '../app.ts';
import { awaitFirstJob } from '../common/await-jobs.ts';
import { showLiveView, type LiveViewOptions } from '../common/live-view.ts';

/** Opens the view once the first Job exists. Resolves to the last reports of those found; to none after a timeout. */
export async function showAwaitedJobs(
  app: App,
  connected: Connected,
  awaited: AwaitedJobs,
  timeoutMs: number,
  color: LiveViewOptions['color'],
): Promise<JobReport[]> {
  const { namespace, selector: labelSelector, skipsEnded } = awaited.options;
  // LiveJobs forgets a Job that is deleted, and its outcome still counts.
  const later = new Map<string, Promise<TrackedJob>>();
  let isOpen = false;
  const onUntrackedJob = (job: Job): void => {
    if (awaited.offer(job) && isOpen) later.set(uidOf(job), live.track(job));
  };
  const live = new LiveJobs(
    connected.cluster,
    { scope: awaited.scope, withQueueCounts: true, onUntrackedJob },
    app.signal,
  );
  try {
    await awaitFirstJob(app, { awaited, tracker: live.tracker }, timeoutMs);
    const jobs = awaited.take();
    if (jobs.length === 0) return [];
    isOpen = true;
    const { reports } = await showLiveView(app, connected, live, { namespace, labelSelector, jobs, color }, jobs);
    const byUid = new Map(reports.map((report) => [report.uid, report]));
    for (const job of jobs.filter((each) => skipsEnded && awaited.existed(each))) {
      if (byUid.get(uidOf(job))?.state === 'deleted' && awaited.replace(job)) byUid.delete(uidOf(job));
    }
    for (const { uid, report } of await Promise.all(later.values())) byUid.set(uid, report);
    return jobsOf(awaited.targets).flatMap((job) => byUid.get(uidOf(job)) ?? []);
  } finally {
    live.tracker.stop();
  }
}
