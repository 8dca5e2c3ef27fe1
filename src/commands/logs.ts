import type { EventSink, Source } from '../follow/events.ts';
import { findJobs, NotFound } from '../follow/find-jobs.ts';
import { printLogsOnce } from '../follow/logs-once.ts';
import { printSavedLogs, type LogOptions } from '../follow/log-events.ts';
import { prepareLogDir } from '../logs/log-dir.ts';
import { isIndexed, pointOf } from '../objects/job.ts';
import { nameOf, type Job } from '../objects/kubernetes.ts';
import { parseDuration } from '../support/duration.ts';
import { UserError } from '../support/errors.ts';
import type { FlagTable, FlagValues } from '../support/flags.ts';
import type { App, Connected } from './app.ts';
import { defineCommand } from './command.ts';
import { openPrinter } from './shared/closing.ts';
import { JSON_FLAG, LOG_FLAGS, RECONNECT_FLAG, refuseTogether, timeLimitsOf, wholeNumber } from './shared/flags.ts';
import { jobName } from './shared/targets.ts';

const group = 'Choosing lines';
// prettier-ignore
const FLAGS = {
  follow: { kind: 'switch', short: 'f', group, describe: 'Wait through the queue, pick up new pods, and end when the Job does' },
  container: { kind: 'text', short: 'c', value: 'NAME', group, describe: 'Only this container' },
  index: { kind: 'text', value: 'N', group, describe: 'Only this index of an array, or point of a sweep' },
  pod: { kind: 'text', value: 'NAME', group, describe: 'Only this pod' },
  failed: { kind: 'switch', group, describe: 'Only pods that failed' },
  since: { kind: 'text', value: 'DURATION', group, describe: 'Only lines newer than this' },
  'since-time': { kind: 'text', value: 'TIME', group, describe: 'Only lines from this RFC 3339 time on' },
  tail: { kind: 'text', value: 'N', group, describe: 'Only the last N lines of each container' },
  ...LOG_FLAGS,
  ...JSON_FLAG,
  ...RECONNECT_FLAG,
} as const satisfies FlagTable;

export default defineCommand({
  about: [
    'Print the logs of every container and attempt of a Job',
    'Each line appears once, whole and in order, with init containers first. Lines that the cluster has lost are reported on stderr.',
  ],
  usage: ['logs NAME [flags]'],
  examples: [
    ['Follow a Job from its first line to its end', 'kubectl kjob logs -f train'],
    ['See how the failed points of a sweep ended', 'kubectl kjob logs tune --failed --tail 20'],
  ],
  flags: FLAGS,
  names: [1, 1],
  async run({ flags, names }, app) {
    const name = jobName(names[0] ?? '');
    const json = flags.output === 'json';
    if (json) openPrinter(app, { json, namespace: flags.namespace ?? null, jobCount: 0, tellsEnds: false });
    const options = logOptionsOf(flags);
    const connected = await app.connect(flags.follow ? timeLimitsOf(flags) : {});
    const { cluster, namespace } = connected;
    const found = await findJobs(cluster, namespace, [name], app.signal, {
      ignoreNotFound: options.logDir !== undefined,
    });
    const jobs = chosenPoints(found, options);
    checkChoice(jobs, options);
    if (options.logDir !== undefined && jobs.length > 0) prepareLogDir(options.logDir);
    const printer = openPrinter(app, {
      ...flags,
      json,
      namespace,
      jobCount: jobs.length,
      jobsOverlap: jobs.length > 1,
      tellsEnds: false,
    });
    const forbidden = new Set<Source>();
    const sink: EventSink = (event) => {
      if (event.type !== 'access') return printer.sink(event);
      if (event.readable) forbidden.delete(event.source);
      else forbidden.add(event.source);
      if (flags.follow) return printer.sink(event);
    };
    await printLogs(app, connected, name, jobs, options, sink).finally(() => printer.close());
    if (forbidden.has('pods') || forbidden.has('logs')) {
      throw new UserError(
        `you may not ${forbidden.has('pods') ? 'list pods' : 'get pods/log'} in namespace ${namespace}`,
        { nextStep: 'Ask for that permission.' },
      );
    }
  },
});

async function printLogs(
  app: App,
  { cluster, namespace }: Connected,
  name: string,
  jobs: Job[],
  logs: LogOptions,
  sink: EventSink,
): Promise<void> {
  const { signal } = app;
  if (jobs.length === 0) {
    if (await printSavedLogs({ cluster, sink, noteAccess() {} }, { namespace, name, uid: null }, logs, signal)) return;
    throw new NotFound(
      `there is no Job named "${name}" in namespace ${namespace}, and no log of one in ${logs.logDir}`,
    );
  }
  if (!logs.follow) return printLogsOnce(cluster, jobs, logs, sink, signal);
  const { waitForJobs } = await import('../follow/wait-for-jobs.ts');
  const following = {
    ...timeLimitsOf({}),
    until: 'end',
    failFast: false,
    wantsLastLines: false,
    wantsResults: false,
  } as const;
  const ends = await waitForJobs(cluster, jobs, { ...following, logs, sink, signal });
  signal.throwIfAborted();
  const lost = ends.find(({ ending }) => ending.aftermath === 'left')?.ending;
  if (lost)
    throw new UserError(lost.message, {
      nextStep: `Pick it up again with: ${app.commandLine(['logs', '-f', name], namespace)}`,
    });
}

function logOptionsOf(flags: FlagValues<typeof FLAGS>): LogOptions {
  const WHOLE = 'its files hold whole logs';
  refuseTogether(flags, [
    ['since', 'since-time', 'both say where to begin'],
    ['log-dir', 'since', WHOLE],
    ['log-dir', 'since-time', WHOLE],
    ['log-dir', 'tail', WHOLE],
  ]);
  const sinceMs = parseDuration(flags.since ?? '0', 'since');
  const sinceTime = flags['since-time'];
  if (
    sinceTime !== undefined &&
    !(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(sinceTime) && Date.parse(sinceTime) >= 0)
  ) {
    throw new UserError(`--since-time "${sinceTime}" is not an RFC 3339 time`, {
      nextStep: 'Write it like 2026-01-31T09:00:00Z.',
    });
  }
  const tail = flags.tail === undefined ? -1 : wholeNumber(flags.tail, 'tail', -1);
  return {
    follow: flags.follow,
    container: flags.container,
    pod: flags.pod?.replace(/^pods?\//, ''),
    index: flags.index === undefined ? undefined : wholeNumber(flags.index, 'index', 0),
    failedOnly: flags.failed,
    sinceTime: sinceMs > 0 ? new Date(Math.max(0, Date.now() - sinceMs)).toISOString() : sinceTime,
    tailLines: tail < 0 ? undefined : tail,
    logDir: flags['log-dir'],
  };
}

/** In a sweep, `--index` picks a point, and then means nothing more. */
function chosenPoints(jobs: Job[], options: LogOptions): Job[] {
  const point = options.index === undefined ? undefined : jobs.find((job) => pointOf(job)?.index === options.index);
  if (!point || (jobs.length === 1 && isIndexed(point))) return jobs;
  options.index = undefined;
  return [point];
}

function checkChoice([job]: Job[], { index }: LogOptions): void {
  if (!job || index === undefined || (isIndexed(job) && index < (job.spec?.completions ?? 0))) return;
  const nextStep = isIndexed(job)
    ? `Its indexes go from 0 to ${(job.spec?.completions ?? 0) - 1}.`
    : 'Leave --index out.';
  throw new UserError(`job/${nameOf(job)} has no index ${index}`, { nextStep });
}
