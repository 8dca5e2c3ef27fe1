import type { EndEvent, EventSink } from '../../events/events.ts';
import { loadPlan } from '../../input/load-plan.ts';
import { prepareLogDir } from '../../logs/log-dir.ts';
import type { Plan } from '../../manifest/plan.ts';
import { maxRestartsOf } from '../../objects/job.ts';
import { isTerminal } from '../../output/console.ts';
import { typedName } from '../../state/names.ts';
import type { RunOptions } from '../../submit/options.ts';
import { runJobs } from '../../submit/run-jobs.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { listed } from '../../support/text.ts';
import type { WaitLimits } from '../../wait/limits.ts';
import type { App, Connected } from '../app.ts';
import type { Invocation } from '../command.ts';
import { currentUser } from '../common/filters.ts';
import { parseInteger, reconnectTimeoutOf, waitLimitsOf } from '../common/flags.ts';
import { planContext } from '../common/plan-context.ts';
import { openPrinter, startJsonEvents } from '../common/printer.ts';
import { canUseTerminal, warnOfBareInterpreter } from '../common/stdin-flags.ts';
import { summarize } from '../common/summary.ts';
import { checkPlan, checkRunFlags, hasResults, isDryRun, nameOptionsOf, type RunFlags } from './checks.ts';
import type { RUN_FLAGS } from './flags.ts';
import { inputFiles, RunOutputs } from './outputs.ts';

/** What `run` makes of its flags before it reads any input. */
type RunSetup = {
  json: boolean;
  inView: boolean;
  limits: WaitLimits;
  maxActive: number;
  detachExitCode: number;
};

/** `detachExitCode` is for Ctrl-P Ctrl-Q. The Job has not ended then, so `run` must not exit with 0. */
export async function planAndRun(
  { flags: given, names, command }: Invocation<typeof RUN_FLAGS>,
  app: App,
  detachExitCode: number = EXIT.interrupted,
): Promise<number | void> {
  const setup = setUp(app, given, detachExitCode);
  const attaches = !given.detach && !isDryRun(given);
  const flags = attaches ? { ...given, tty: canUseTerminal(app, given) } : given;
  if (!flags.stdin && !flags['keep-entrypoint']) warnOfBareInterpreter(app, command);
  const reconnectTimeoutMs = reconnectTimeoutOf(flags, setup.inView);
  const stdinTaken =
    [...flags.filename, ...flags['env-file'], flags.params].includes('-') || (flags.stdin && !app.host.stdin.isTTY);
  const offline = flags['dry-run'] === 'client';
  const connected = await (offline
    ? app.connectIfPossible({ stdinTaken })
    : app.connect({ reconnectTimeoutMs, stdinTaken, isFollowing: true }));
  const outputPaths = [flags['log-dir'], flags['summary-file'], flags['result-file']].flatMap((path) => path ?? []);
  const loaded = await loadPlan(
    { name: names[0], command, flags },
    planContext(app, connected, { offline }),
    outputPaths,
  );
  const plan = loaded.jobs.some(({ job }) => maxRestartsOf(job) > 0)
    ? await (await import('./restarts.ts')).planRestarts(connected.cluster, loaded, flags, app.signal)
    : loaded;
  for (const message of [...plan.notices, ...checkPlan(plan, flags)])
    app.report({ type: 'notice', job: null, message });
  if (isDryRun(flags)) return (await import('./dry-run.ts')).dryRun(app, connected.cluster, plan, flags);
  return runPlan(app, connected, plan, flags, setup);
}

function setUp(app: App, flags: RunFlags, detachExitCode: number): RunSetup {
  const json = !isDryRun(flags) && startJsonEvents(app, flags);
  checkRunFlags(flags);
  return {
    json,
    inView: flags.watch && isTerminal(app.host.stdout, app.host.env),
    limits: waitLimitsOf(flags),
    maxActive: parseInteger(flags['max-active'] ?? '0', 'max-active', 0) || Infinity,
    detachExitCode,
  };
}

async function runPlan(app: App, connected: Connected, plan: Plan, flags: RunFlags, setup: RunSetup): Promise<number> {
  const { json, inView, limits, maxActive, detachExitCode } = setup;
  const printsResults = json && hasResults(plan);
  const outputs = new RunOutputs(app, flags, await inputFiles(app, flags), { printsResults });
  const logDir = flags['log-dir'];
  if (logDir !== undefined) prepareLogDir(logDir);
  const jobCount = plan.jobs.length;
  const printer = openPrinter(app, {
    logFormat: { prefix: flags.prefix, timestamps: flags.timestamps },
    json,
    namespace: connected.namespace,
    jobCount,
    hasConcurrentJobs: jobCount > 1 && maxActive > 1,
    printEndings: true,
    printNames: flags.detach,
  });
  const ports =
    flags.port.length > 0 ? await (await import('./ports.ts')).forwardRunPorts(app, connected, plan, flags) : undefined;
  const announced = new Set<string | null>();
  const sink: EventSink = (event) => {
    if (event.type === 'created') outputs.clearFiles();
    if (event.type === 'created') ports?.onCreated(event.created);
    if (event.type === 'end' && event.ending.disposition) announced.add(event.job.uid);
    return printer.sink(event);
  };
  const options: RunOptions = {
    wait: {
      until: flags.for,
      limits,
      failFast: flags['fail-fast'],
      // The view reads the logs that it shows by itself.
      logs: inView && logDir === undefined ? undefined : { follow: true, logDir },
      wantsLastLines: false,
      wantsResults: jobCount > 1 || outputs.deliversAtEnd,
      wantsSummary: true,
      sink,
      signal: app.signal,
    },
    cleanUp: { rm: flags.rm, rmOn: flags['rm-on'], keep: flags.keep },
    names: nameOptionsOf(flags),
    detach: flags.detach,
    noRerun: flags['no-rerun'],
    maxActive,
    submittedBy: currentUser(connected, app.signal),
    delivery: outputs,
  };
  const running: Promise<EndEvent[]> = inView
    ? (await import('./in-view.ts')).runInView(app, connected, plan, options, flags.color)
    : (flags.stdin || flags.tty) && !flags.detach
      ? (await import('./attached.ts')).runAttached(app, connected, plan, options, { flags, detachExitCode })
      : runJobs(connected.cluster, plan, options);
  const ends = await running.finally(() => ports?.close()).finally(() => printer.close());
  for (const message of outputs.errors) app.reportError(message);
  const deletedLater = ends.filter(({ job, ending }) => ending.disposition === 'deleted' && !announced.has(job.uid));
  if (deletedLater.length > 0) app.console.say(`deleted ${listed(deletedLater.map(({ job }) => `${typedName(job)}`))}`);
  const paths = { logDir, summaryFile: flags['summary-file'] };
  const exitCode = summarize(app, ends, undefined, {
    isDetached: flags.detach,
    followsLogs: true,
    hasTerminal: flags.tty,
    names: options.names,
    paths,
  });
  const lacksResultFile = ends.some(({ ending }) => ending.undelivered?.includes('result-file'));
  return exitCode || (lacksResultFile ? EXIT.refused : EXIT.success);
}
