import type { EndEvent, EventSink } from '../../events/events.ts';
import { runJobs, type RunOptions } from '../../submit/run-jobs.ts';
import { loadPlan } from '../../input/load-plan.ts';
import { prepareLogDir } from '../../logs/log-dir.ts';
import { isTerminal } from '../../output/console.ts';
import { EXIT } from '../../support/exit-codes.ts';
import type { App } from '../app.ts';
import type { Invocation } from '../command.ts';
import type { RUN_FLAGS } from './flags.ts';
import { closeWith, openPrinter, startJsonEvents } from '../common/closing.ts';
import { timeLimitsOf, wholeNumber } from '../common/flags.ts';
import { outputFile } from '../common/output-file.ts';
import { submitter } from '../common/filters.ts';
import { planContext } from '../common/planning.ts';
import { checkPlan, checkRunFlags, isDryRun } from './checks.ts';
import { writeResultFile } from './result-file.ts';

export async function planAndRun(
  { flags, names, command }: Invocation<typeof RUN_FLAGS>,
  app: App,
): Promise<number | void> {
  const json = !isDryRun(flags) && startJsonEvents(app, flags);
  const [summaryFile, resultFile] = isDryRun(flags)
    ? []
    : (['summary-file', 'result-file'] as const).map((flag) => outputFile(flags[flag], flag));
  checkRunFlags(flags);
  const limits = timeLimitsOf(flags);
  const maxActive =
    flags['max-active'] === undefined ? Infinity : wholeNumber(flags['max-active'], 'max-active', 0) || Infinity;
  const stdinTaken = [...flags.filename, ...flags['env-file'], flags.params].includes('-');
  const offline = flags['dry-run'] === 'client';
  const inView = flags.watch && isTerminal(app.host.stdout, app.host.env);
  const reconnectTimeoutMs = inView ? Infinity : limits.reconnectTimeoutMs;
  const connected = await (offline
    ? app.connectIfPossible({ stdinTaken })
    : app.connect({ reconnectTimeoutMs, stdinTaken, isFollowing: true }));
  const { cluster, namespace } = connected;
  const plan = await loadPlan({ name: names[0], command, flags }, planContext(app, connected, { offline }));
  for (const message of [...plan.notices, ...checkPlan(plan, flags)])
    app.report({ type: 'notice', job: null, message });
  if (isDryRun(flags)) return (await import('./dry-run.ts')).dryRun(app, cluster, plan, flags);

  if (flags['log-dir'] !== undefined) prepareLogDir(flags['log-dir']);
  const jobCount = plan.jobs.length;
  const hasConcurrentJobs = jobCount > 1 && maxActive > 1;
  const printer = openPrinter(app, {
    logFormat: { prefix: flags.prefix, timestamps: flags.timestamps },
    json,
    namespace,
    jobCount,
    hasConcurrentJobs,
    printEndings: true,
    printNames: flags.detach,
  });
  let hasResults = true;
  const options: Omit<RunOptions, 'sink' | 'signal'> = {
    ...limits,
    ...flags,
    maxActive,
    rmOn: flags['rm-on'],
    noRerun: flags['no-rerun'],
    replaceFailed: flags['replace-failed'],
    failFast: flags['fail-fast'],
    until: 'end',
    logs: inView && flags['log-dir'] === undefined ? undefined : { follow: true, logDir: flags['log-dir'] },
    wantsLastLines: false,
    wantsResults: json || jobCount > 1 || summaryFile !== undefined || resultFile !== undefined,
    submittedBy: submitter(connected, app.signal),
    beforeCleanUp: resultFile && ((ends) => (hasResults = writeResultFile(app, resultFile, ends))),
  };
  const run = (sink: EventSink, signal: AbortSignal): Promise<EndEvent[]> =>
    runJobs(cluster, plan, { ...options, sink, signal });
  const running = inView
    ? (await import('./in-view.ts')).runInView(app, connected, { plan, run, sink: printer.sink, color: flags.color })
    : run(printer.sink, app.signal);
  const code = closeWith(app, await running.finally(() => printer.close()), summaryFile, { isDetached: flags.detach });
  return code || (hasResults ? EXIT.success : EXIT.refused);
}
