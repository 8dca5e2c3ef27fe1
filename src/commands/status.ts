import type { Cluster } from '../cluster/cluster.ts';
import type { Target } from '../kinds/kind.ts';
import { jobTable } from '../output/job-table.ts';
import { statusText } from '../output/status-text.ts';
import { toJson } from '../support/json.ts';
import { describeJob } from '../track/describe.ts';
import { readJobs } from '../track/read-once.ts';
import type { App } from './app.ts';
import { defineCommand, ONE_JOB } from './command.ts';
import { JSON_FLAG } from './common/flags.ts';
import { resolveName, warnOfUnreadable } from './common/targets.ts';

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
    const connected = await app.connect();
    await printStatus(
      app,
      connected.cluster,
      await resolveName(app, connected, names[0] ?? ''),
      flags.output === 'json',
    );
  },
});

async function printStatus(app: App, cluster: Cluster, target: Target, json: boolean): Promise<void> {
  const { console, signal } = app;
  const { kind, namespace, name, jobs } = target;
  if (!kind.combineReports) {
    const { report, usage, unreadable } = await describeJob(cluster, jobs[0] ?? {}, signal);
    warnOfUnreadable(app, unreadable);
    if (json) return void console.write(toJson({ ...report, queue: report.queue && { ...report.queue, usage } }, 2));
    const lines = statusText(report, usage, cluster.now(), console.outColors);
    return console.print(lines.map((line) => console.withClusterArgs(line)));
  }
  const { trackedJobs, unreadable } = await readJobs(cluster, namespace, jobs, signal, { withPastEvents: true });
  const reports = trackedJobs.map(({ report }) => report);
  const group = kind.combineReports(name, reports);
  warnOfUnreadable(app, unreadable);
  if (json) return void console.write(toJson(group, 2));
  const title = `${kind.noun.replace(/^./, (first) => first.toUpperCase())} ${name} in ${namespace}: ${group.message}`;
  console.print([title, ...jobTable(group.items, { now: cluster.now(), colors: console.outColors, asSweep: true })]);
}
