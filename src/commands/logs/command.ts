import type { EventSink, OptionalSource } from '../../events/events.ts';
import { findJobs } from '../../track/find-jobs.ts';
import { printSavedLogs } from '../../logs/log-events.ts';
import { printLogsOnce } from '../../logs/logs-once.ts';
import { prepareLogDir } from '../../logs/log-dir.ts';
import { UserError } from '../../support/errors.ts';
import type { App, Connected } from '../app.ts';
import { defineCommand, ONE_JOB } from '../command.ts';
import { checkedChoice, type Choice } from './choice.ts';
import { logOptionsOf, LOGS_FLAGS } from './flags.ts';
import { openPrinter, startJsonEvents } from '../common/closing.ts';
import { timeLimitsOf } from '../common/flags.ts';
import { jobName } from '../common/targets.ts';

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
  flags: LOGS_FLAGS,
  positionals: ONE_JOB,
  async run({ flags, names }, app) {
    const json = startJsonEvents(app, flags);
    const name = jobName(names[0] ?? '');
    const options = logOptionsOf(flags);
    const connected = await app.connect(
      flags.follow ? { reconnectTimeoutMs: timeLimitsOf(flags).reconnectTimeoutMs, isFollowing: true } : {},
    );
    const { cluster, namespace } = connected;
    const jobs = await findJobs(cluster, namespace, [name], app.signal, {
      ignoreNotFound: options.logDir !== undefined,
    });
    const choice = await checkedChoice(cluster, { jobs, options }, app.signal);
    if (options.logDir !== undefined && jobs.length > 0) prepareLogDir(options.logDir);
    const jobCount = choice.jobs.length;
    const printer = openPrinter(app, {
      logFormat: { prefix: flags.prefix, timestamps: flags.timestamps },
      json,
      namespace,
      jobCount,
      hasConcurrentJobs: jobCount > 1,
      printEndings: false,
    });
    const readable = new Map<OptionalSource, boolean>();
    let isOutOfReach = false;
    const sink: EventSink = (event) => {
      if (event.type === 'access') readable.set(event.source, event.readable);
      if (event.type === 'gap') isOutOfReach ||= event.isTransient === true;
      if (event.type !== 'access' || flags.follow) return printer.sink(event);
    };
    await printLogs(app, connected, name, choice, sink).finally(() => printer.close());
    const refused = readable.get('pods') === false ? 'list pods' : readable.get('logs') === false && 'get pods/log';
    if (refused)
      throw new UserError(`you may not ${refused} in namespace ${namespace}`, { nextStep: 'Ask for that permission.' });
    if (isOutOfReach) throw new UserError('not every log could be reached', { nextStep: 'Try again later.' });
  },
});

async function printLogs(
  app: App,
  { cluster, namespace }: Connected,
  name: string,
  { jobs, options: logs }: Choice,
  sink: EventSink,
): Promise<void> {
  const { signal } = app;
  if (jobs.length === 0) {
    if (await printSavedLogs({ cluster, sink, noteAccess() {} }, { namespace, name, uid: null }, logs, signal)) return;
    throw new UserError(
      `there is no Job named "${name}" in namespace ${namespace}, and no log of one in ${logs.logDir}`,
    );
  }
  if (!logs.follow) return printLogsOnce(cluster, jobs, logs, sink, signal);
  const { waitForJobs } = await import('../../wait/wait-for-jobs.ts');
  const following = {
    ...timeLimitsOf({}),
    until: 'end',
    failFast: false,
    wantsLastLines: false,
    wantsResults: false,
  } as const;
  const ends = await waitForJobs(cluster, jobs, { ...following, logs, sink, signal });
  signal.throwIfAborted();
  const lost = ends.find(({ ending }) => ending.disposition === 'leftInCluster')?.ending;
  if (!lost) return;
  throw new UserError(lost.message, {
    nextStep: `Pick it up again with: ${app.commandLine(['logs', '-f', name], namespace)}`,
  });
}
