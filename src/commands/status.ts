import { describeJob } from '../track/describe.ts';
import { findJobs } from '../track/find-jobs.ts';
import { surveyJobs } from '../track/survey.ts';
import { jobTable } from '../output/job-table.ts';
import { toJson } from '../support/json.ts';
import { statusText } from '../output/status-text.ts';
import { sweepReportOf } from '../state/sweep.ts';
import { defineCommand, ONE_JOB } from './command.ts';
import { JSON_FLAG } from './common/flags.ts';
import { jobName, namedJob, tellForbidden } from './common/targets.ts';

export default defineCommand({
  about: [
    'Say why a Job is not running, or why it failed',
    'It shows the state and its cause, a timeline, the queue and who holds its quota, the pods or indexes, recent warnings, and what to do next. For a sweep it shows each point.',
  ],
  usage: ['status NAME [flags]'],
  examples: [
    ['Explain a Job', 'kubectl kjob status train'],
    ['The same for a script', 'kubectl kjob status train -o json'],
  ],
  flags: JSON_FLAG,
  positionals: ONE_JOB,
  async run({ flags, names }, app) {
    const { console, signal } = app;
    const name = jobName(names[0] ?? '');
    const { cluster, namespace } = await app.connect();
    const jobs = await findJobs(cluster, namespace, [name], signal);
    const job = namedJob(jobs, name);
    if (job) {
      const { report, usage, forbidden } = await describeJob(cluster, job, signal);
      tellForbidden(app, forbidden);
      if (flags.output) void console.write(toJson({ ...report, queue: report.queue && { ...report.queue, usage } }, 2));
      else console.print(statusText(report, usage, cluster.now(), console.outColors));
      return;
    }
    const { trackers, forbidden } = await surveyJobs(cluster, namespace, jobs, signal);
    const sweep = sweepReportOf(
      name,
      trackers.map(({ report }) => report),
    );
    tellForbidden(app, forbidden);
    if (flags.output) return void console.write(toJson(sweep, 2));
    const rows = jobTable(sweep.items, { now: cluster.now(), colors: console.outColors, asSweep: true });
    console.print([`Sweep ${name} in ${namespace}: ${sweep.message}`, ...rows]);
  },
});
