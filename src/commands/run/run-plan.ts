import type { EndEvent } from '../../events/events.ts';
import { loadPlan } from '../../input/load-plan.ts';
import { prepareLogDir } from '../../logs/log-dir.ts';
import type { Plan } from '../../manifest/plan.ts';
import { isTerminal } from '../../output/console.ts';
import type { RunOptions } from '../../submit/options.ts';
import { runJobs } from '../../submit/run-jobs.ts';
import { EXIT } from '../../support/exit-codes.ts';
import type { WaitLimits } from '../../wait/limits.ts';
import type { App, Connected } from '../app.ts';
import type { Invocation } from '../command.ts';
import { currentUser } from '../common/filters.ts';
import { parseInteger, reconnectTimeoutOf, waitLimitsOf } from '../common/flags.ts';
import { outputFile, type OutputFile } from '../common/output-file.ts';
import { planContext } from '../common/plan-context.ts';
import { openPrinter, startJsonEvents } from '../common/printer.ts';
import { summarize } from '../common/summary.ts';
import { checkPlan, checkRunFlags, isDryRun, type RunFlags } from './checks.ts';
import type { RUN_FLAGS } from './flags.ts';
import { writeResultFile } from './result-file.ts';

/** What `run` makes of its flags before it reads any input. */
type RunSetup = {
  json: boolean;
  inView: boolean;
  limits: WaitLimits;
  maxActive: number;
  summaryFile: OutputFile | undefined;
  resultFile: OutputFile | undefined;
};

export async function planAndRun(
  { flags, names, command }: Invocation<typeof RUN_FLAGS>,
  app: App,
): Promise<number | void> {
  const setup = setUp(app, flags);
  const reconnectTimeoutMs = reconnectTimeoutOf(flags, setup.inView);
  const stdinTaken = [...flags.filename, ...flags['env-file'], flags.params].includes('-');
  const offline = flags['dry-run'] === 'client';
  const connected = await (offline
    ? app.connectIfPossible({ stdinTaken })
    : app.connect({ reconnectTimeoutMs, stdinTaken, isFollowing: true }));
  const plan = await loadPlan({ name: names[0], command, flags }, planContext(app, connected, { offline }));
  for (const message of [...plan.notices, ...checkPlan(plan, flags)])
    app.report({ type: 'notice', job: null, message });
  if (isDryRun(flags)) return (await import('./dry-run.ts')).dryRun(app, connected.cluster, plan, flags);
  return runPlan(app, connected, plan, flags, setup);
}

function setUp(app: App, flags: RunFlags): RunSetup {
  const isReal = !isDryRun(flags);
  const json = isReal && startJsonEvents(app, flags);
  const summaryFile = isReal ? outputFile(flags['summary-file'], 'summary-file') : undefined;
  const resultFile = isReal ? outputFile(flags['result-file'], 'result-file') : undefined;
  checkRunFlags(flags);
  return {
    json,
    inView: flags.watch && isTerminal(app.host.stdout, app.host.env),
    limits: waitLimitsOf(flags),
    maxActive: parseInteger(flags['max-active'] ?? '0', 'max-active', 0) || Infinity,
    summaryFile,
    resultFile,
  };
}

async function runPlan(app: App, connected: Connected, plan: Plan, flags: RunFlags, setup: RunSetup): Promise<number> {
  const { json, inView, limits, maxActive, summaryFile, resultFile } = setup;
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
  let hasAllResults = true;
  const options: RunOptions = {
    wait: {
      until: 'end',
      limits,
      failFast: flags['fail-fast'],
      // The view reads the logs that it shows by itself.
      logs: inView && logDir === undefined ? undefined : { follow: true, logDir },
      wantsLastLines: false,
      wantsResults: json || jobCount > 1 || summaryFile !== undefined || resultFile !== undefined,
      sink: printer.sink,
      signal: app.signal,
    },
    cleanUp: { rm: flags.rm, rmOn: flags['rm-on'], keep: flags.keep },
    reattach: flags.reattach,
    replaceFailed: flags['replace-failed'],
    detach: flags.detach,
    noRerun: flags['no-rerun'],
    maxActive,
    submittedBy: currentUser(connected, app.signal),
    beforeCleanUp: resultFile && ((ends) => (hasAllResults = writeResultFile(app, resultFile, ends))),
  };
  const running: Promise<EndEvent[]> = inView
    ? (await import('./in-view.ts')).runInView(app, connected, plan, options, flags.color)
    : runJobs(connected.cluster, plan, options);
  const ends = await running.finally(() => printer.close());
  return (
    summarize(app, ends, summaryFile, { isDetached: flags.detach }) || (hasAllResults ? EXIT.success : EXIT.refused)
  );
}
