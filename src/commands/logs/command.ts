import type { EventSink, OptionalSource } from '../../events/events.ts';
import { parseTargetName } from '../../kinds/name-forms.ts';
import { jobsOf } from '../../kinds/kinds.ts';
import { printSavedLogs } from '../../logs/log-events.ts';
import { printLogsOnce } from '../../logs/logs-once.ts';
import { prepareLogDir } from '../../logs/log-dir.ts';
import { UserError } from '../../support/errors.ts';
import type { App, Connected } from '../app.ts';
import { defineCommand, ONE_JOB } from '../command.ts';
import { checkSelection, type LogRequest } from './check-selection.ts';
import { logOptionsOf, LOGS_FLAGS } from './flags.ts';
import { openPrinter, startJsonEvents } from '../common/printer.ts';
import { reconnectTimeoutOf, waitLimitsOf } from '../common/flags.ts';
import { resolveNames } from '../common/targets.ts';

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
    const given = parseTargetName(names[0] ?? '');
    const options = logOptionsOf(flags);
    const connected = await app.connect(
      flags.follow ? { reconnectTimeoutMs: reconnectTimeoutOf(flags), isFollowing: true } : {},
    );
    const { cluster, namespace } = connected;
    const targets = await resolveNames(app, connected, names, {
      ignoreNotFound: options.logDir !== undefined && !given.form.describeChoice,
    });
    const { name } = targets[0] ?? given;
    const jobs = jobsOf(targets);
    const request = await checkSelection(cluster, { jobs, options }, app.signal);
    if (options.logDir !== undefined && jobs.length > 0) prepareLogDir(options.logDir);
    const jobCount = request.jobs.length;
    const printer = openPrinter(app, {
      logFormat: { prefix: flags.prefix, timestamps: flags.timestamps },
      json,
      namespace,
      jobCount,
      hasConcurrentJobs: jobCount > 1,
      printEndings: false,
    });
    const readable = new Map<OptionalSource, boolean>();
    let hasUnreachableLog = false;
    const sink: EventSink = (event) => {
      if (event.type === 'access') readable.set(event.source, event.readable);
      if (event.type === 'gap') hasUnreachableLog ||= event.isTransient === true;
      if (event.type !== 'access' || flags.follow) return printer.sink(event);
    };
    await printLogs(app, connected, name, request, sink).finally(() => printer.close());
    const refused = readable.get('pods') === false ? 'list pods' : readable.get('logs') === false && 'get pods/log';
    if (refused)
      throw new UserError(`you may not ${refused} in namespace ${namespace}`, { nextStep: 'Ask for that permission.' });
    if (hasUnreachableLog) throw new UserError('not every log could be reached', { nextStep: 'Try again later.' });
  },
});

async function printLogs(
  app: App,
  { cluster, namespace }: Connected,
  name: string,
  { jobs, options: logs }: LogRequest,
  sink: EventSink,
): Promise<void> {
  const { signal } = app;
  if (jobs.length === 0) {
    if (await printSavedLogs(cluster, { namespace, name, uid: null }, logs, sink, signal)) return;
    throw new UserError(
      `there is no Job named "${name}" in namespace ${namespace}, and no log of one in ${logs.logDir}`,
    );
  }
  if (!logs.follow) return printLogsOnce(cluster, jobs, logs, sink, signal);
  const { waitForJobs } = await import('../../wait/wait-for-jobs.ts');
  const ends = await waitForJobs(cluster, jobs, {
    until: 'end',
    limits: waitLimitsOf({}),
    failFast: false,
    logs,
    wantsLastLines: false,
    wantsResults: false,
    sink,
    signal,
  });
  signal.throwIfAborted();
  const lost = ends.find(({ ending }) => ending.disposition === 'leftInCluster')?.ending;
  if (!lost) return;
  throw new UserError(lost.message, {
    nextStep: `Pick it up again with: ${app.commandLine(['logs', '-f', name], namespace)}`,
  });
}
