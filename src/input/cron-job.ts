import {
  allowsOverlap,
  draftFromCronJob,
  overlapWarnings,
  type CronJobManifest,
} from '../manifest/sources/cron-job.ts';
import type { JobSource } from '../manifest/sources/documents.ts';
import { belongsToCronJob, verdictOf } from '../objects/job.ts';
import { nameOf } from '../objects/kubernetes.ts';
import type { PlanContext } from './context.ts';

/** Reads the CronJob of `--from cronjob/NAME`. `name` is the one that the user gave the new Job. */
export async function readCronJob(from: string, name: string | undefined, context: PlanContext): Promise<JobSource> {
  const cronJob: CronJobManifest = await context.getObject('CronJob', from);
  const unfinished = allowsOverlap(cronJob) ? [] : await unfinishedJobs(cronJob, context);
  // With --reattach, a Job of this name is this run itself.
  const others = unfinished.filter((each) => each !== name);
  return { drafts: [draftFromCronJob(cronJob, name)], companions: [], notices: overlapWarnings(cronJob, others) };
}

async function unfinishedJobs(cronJob: CronJobManifest, context: PlanContext): Promise<string[]> {
  // status.active lacks the Jobs that were started by hand, so it is the second choice.
  const jobs = await context.listJobs();
  if (!jobs) return (cronJob.status?.active ?? []).flatMap(({ name }) => name ?? []);
  return jobs.filter((job) => belongsToCronJob(job, nameOf(cronJob)) && !verdictOf(job)).map(nameOf);
}
