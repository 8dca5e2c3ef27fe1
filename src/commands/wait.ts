import { EXIT } from '../support/exit-codes.ts';
import { ANY_JOBS, defineCommand } from './command.ts';
import { KIND_FLAG, kindsOf } from './common/kinds.ts';
import { startJsonEvents } from './common/printer.ts';
import {
  AWAIT_FLAGS,
  JSON_FLAG,
  LIMIT_FLAGS,
  SELECTOR_FLAG,
  SUMMARY_FLAG,
  reconnectTimeoutOf,
  waitLimitsOf,
} from './common/flags.ts';
import { connectionFiles } from './common/connection-files.ts';
import { awaitedJobsOf } from './common/await-jobs.ts';
import { followAwaited, followTargets, type FollowOptions } from './common/follow-targets.ts';
import { outputFile } from './common/output-file.ts';
import { resolveTargets } from './common/targets.ts';

export default defineCommand({
  about: [
    'Wait for Jobs to end, and exit with their result',
    "It returns on failure as well as on success, with the exit codes of run. A name can also be cronjob/NAME, for that CronJob's newest Job, or TYPE/NAME for a parent such as jobset/train. It changes nothing, and prints no logs except a failed container's last lines.",
  ],
  usage: ['wait NAME... [flags]', 'wait -l SELECTOR [flags]'],
  examples: [
    ['Continue only if the Job succeeds', 'kubectl kjob wait train && echo publishing'],
    ['Wait for every point of a sweep, for an hour at most', 'kubectl kjob wait tune --timeout 1h'],
    ['Wait for a Job that something else is about to create', 'kubectl kjob wait migrate --await --timeout 10m'],
  ],
  flags: {
    ...SELECTOR_FLAG,
    ...KIND_FLAG,
    ...AWAIT_FLAGS,
    for: {
      kind: 'text',
      choices: ['end', 'running', 'main-exit'],
      default: 'end',
      group: 'Waiting',
      describe: "What to wait for; main-exit is the main container's last exit, even if a proxy keeps the pod alive",
    },
    'fail-fast': { kind: 'switch', group: 'Waiting', describe: 'Return as soon as one Job fails' },
    ...LIMIT_FLAGS,
    ...JSON_FLAG,
    ...SUMMARY_FLAG,
  },
  positionals: ANY_JOBS,
  // The Jobs may still be running, so their outcome is unknown.
  contactLostExitCode: EXIT.unknown,
  async run({ flags, names }, app) {
    const json = startJsonEvents(app, flags);
    const limits = waitLimitsOf(flags);
    const reconnectTimeoutMs = reconnectTimeoutOf(flags);
    const summaryFile = outputFile(flags['summary-file'], 'summary-file', connectionFiles(flags, app.host));
    const connected = await app.connect({ reconnectTimeoutMs, isFollowing: true });
    const options: FollowOptions = {
      until: flags.for,
      limits,
      failFast: flags['fail-fast'],
      logs: undefined,
      json,
      summaryFile,
    };
    const awaited = awaitedJobsOf(connected, names, flags);
    if (awaited) return followAwaited(app, connected, awaited, options);
    return followTargets(
      app,
      connected,
      await resolveTargets(app, connected, names, flags.selector, kindsOf(flags)),
      options,
    );
  },
});
