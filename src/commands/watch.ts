import { endingByError, endingOf } from '../follow/endings.ts';
import type { EndEvent } from '../follow/events.ts';
import { LiveJobs } from '../follow/live.ts';
import { waitForJobs } from '../follow/wait-for-jobs.ts';
import { prepareLogDir } from '../logs/log-dir.ts';
import { nameOf } from '../objects/kubernetes.ts';
import { isTerminal } from '../output/console.ts';
import { stateLines } from '../output/state-lines.ts';
import { isEnd, type JobReport } from '../state/report.ts';
import { countsText } from '../state/sweep.ts';
import { untilAborted } from '../support/async.ts';
import { explain, UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import { Interruption } from '../support/host.ts';
import type { App } from './app.ts';
import { defineCommand } from './command.ts';
import { closeWith, openPrinter, startJsonEvents } from './shared/closing.ts';
import {
  ALL_NAMESPACES_FLAG,
  JSON_FLAG,
  LIMIT_FLAGS,
  LOG_FLAGS,
  SELECTOR_FLAG,
  SUMMARY_FLAG,
  timeLimitsOf,
} from './shared/flags.ts';
import { outputFile } from './shared/output-file.ts';
import { checkSelector, chosenJobs } from './shared/targets.ts';

export default defineCommand({
  about: [
    'Show Jobs live: their state, why they wait, and their logs',
    'On a terminal it opens a full-screen view, where ? shows the keys. Without one it prints what run would for the Jobs named, and with no name the state changes of all that match. The time limits and the flags for logs apply without a terminal.',
  ],
  usage: ['watch [NAME...] [flags]'],
  examples: [
    ['Show all Jobs of the namespace', 'kubectl kjob watch'],
    ['Open one Job, with its logs', 'kubectl kjob watch train'],
  ],
  flags: { ...SELECTOR_FLAG, ...ALL_NAMESPACES_FLAG, ...LIMIT_FLAGS, ...JSON_FLAG, ...SUMMARY_FLAG, ...LOG_FLAGS },
  names: [0, Infinity],
  async run({ flags, names }, app) {
    const { host, signal } = app;
    const json = startJsonEvents(app, flags);
    checkSelector(flags.selector, names);
    if (flags['all-namespaces'] && names.length > 0)
      throw new UserError('a name cannot be looked up across all namespaces', { nextStep: 'Use -n.' });
    const limits = timeLimitsOf(flags);
    const summaryFile = outputFile(flags['summary-file'], 'summary-file');
    const connected = await app.connect(limits);
    const { cluster, namespace } = connected;
    const jobs = names.length > 0 ? await chosenJobs(connected, names, undefined, signal) : [];
    const scope = { namespace: flags['all-namespaces'] ? undefined : namespace, labelSelector: flags.selector };
    const printer = openPrinter(app, {
      ...flags,
      json,
      namespace,
      jobCount: jobs.length,
      jobsOverlap: jobs.length > 1,
      tellsEnds: true,
    });

    if (!json && isTerminal(host.stdout, host.env)) {
      const { showLiveView } = await import('./shared/live-view.ts');
      const reports = await showLiveView(app, connected, {
        scope: { ...scope, names: jobs.length > 0 ? jobs.map(nameOf) : undefined },
        jobs,
        color: flags.color,
      });
      if (jobs.length === 0) return tellCounts(app, reports);
      const ends = reports.map((report) => endOnQuitting(report, signal));
      for (const end of ends) void printer.sink(end);
      printer.close();
      return closeWith(app, ends, summaryFile);
    }
    if (jobs.length === 0) {
      const live = new LiveJobs(cluster, scope, signal);
      const lines = stateLines(app.console, flags['all-namespaces']);
      live.subscribe((event) => (json || event.type === 'access' ? printer.sink(event) : lines(event)));
      return printUntilStopped(app, live);
    }
    if (flags['log-dir'] !== undefined) prepareLogDir(flags['log-dir']);
    const logs = { follow: true, logDir: flags['log-dir'] };
    const wantsResults = json || jobs.length > 1 || summaryFile !== undefined;
    const following = {
      ...limits,
      until: 'end',
      failFast: false,
      logs,
      wantsLastLines: false,
      wantsResults,
      sink: printer.sink,
      signal,
    } as const;
    return closeWith(app, await waitForJobs(cluster, jobs, following).finally(() => printer.close()), summaryFile);
  },
});

function endOnQuitting(report: JobReport, signal: AbortSignal): EndEvent {
  const why: unknown =
    signal.reason ??
    new Interruption(`quit while it is ${[report.state, report.message].filter(Boolean).join(': ')}`, EXIT.interrupted);
  return { type: 'end', job: report, ending: isEnd(report.state) ? endingOf(report) : endingByError(why, report) };
}

function tellCounts({ console, signal }: App, reports: readonly JobReport[]): void {
  console.say(countsText(reports) || 'no Jobs');
  signal.throwIfAborted();
}

async function printUntilStopped(app: App, live: LiveJobs): Promise<number> {
  await live.start({ withQueues: false });
  const error = await untilAborted(new Promise(() => {}), live.signal).catch((reason: unknown) => reason);
  if (error instanceof Interruption) return error.exitCode;
  app.fail(explain(error));
  return EXIT.refused;
}
