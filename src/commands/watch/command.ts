import { jobsOf } from '../../kinds/kinds.ts';
import { ANY_KIND } from '../../kinds/read-parents.ts';
import { prepareLogDir } from '../../logs/log-dir.ts';
import { isTerminal } from '../../output/console.ts';
import { UserError } from '../../support/errors.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { ANY_JOBS, defineCommand } from '../command.ts';
import { KIND_FLAG, kindsOf } from '../common/kinds.ts';
import { startJsonEvents } from '../common/printer.ts';
import {
  ALL_NAMESPACES_FLAG,
  AWAIT_FLAGS,
  JSON_FLAG,
  LIMIT_FLAGS,
  LOG_FLAGS,
  SELECTOR_FLAG,
  SUMMARY_FLAG,
  reconnectTimeoutOf,
  waitLimitsOf,
} from '../common/flags.ts';
import { connectionFiles } from '../common/connection-files.ts';
import { awaitedJobsOf } from '../common/await-jobs.ts';
import { noteEarlierEnds } from '../common/earlier-ends.ts';
import { followAwaited, followTargets, type FollowOptions } from '../common/follow-targets.ts';
import { outputFile } from '../common/output-file.ts';
import { checkSelector, resolveNames } from '../common/targets.ts';
import { printStateChanges } from './state-changes.ts';

export default defineCommand({
  about: [
    'Show Jobs live: their state, why they wait, and their logs',
    'On a terminal it opens a full-screen view, where ? shows the keys. Without one it prints what run would for the Jobs named, and with no name the state changes of all that match. With --await or --next it begins once a Job exists, and a selector counts as a name. The time limits and the flags for logs apply without a terminal; on one, --timeout limits the wait for that Job.',
  ],
  usage: ['watch [NAME...] [flags]'],
  examples: [
    ['Show all Jobs of the namespace', 'kubectl kjob watch'],
    ['Open one Job, with its logs', 'kubectl kjob watch train'],
  ],
  flags: {
    ...SELECTOR_FLAG,
    ...KIND_FLAG,
    ...AWAIT_FLAGS,
    ...ALL_NAMESPACES_FLAG,
    ...LIMIT_FLAGS,
    ...JSON_FLAG,
    ...SUMMARY_FLAG,
    ...LOG_FLAGS,
  },
  positionals: ANY_JOBS,
  // The Jobs may still be running, so their outcome is unknown.
  contactLostExitCode: EXIT.unknown,
  async run({ flags, names }, app) {
    const json = startJsonEvents(app, flags);
    const inView = !json && isTerminal(app.host.stdout, app.host.env);
    checkSelector(flags.selector, names);
    const awaits = flags.await || flags.next;
    if (flags['all-namespaces'] && (names.length > 0 || awaits)) {
      const problem = awaits ? 'a Job cannot be awaited' : 'a name cannot be looked up';
      throw new UserError(`${problem} across all namespaces`, { nextStep: 'Use -n.' });
    }
    const plainOnly = [...(awaits ? [] : (['timeout'] as const)), 'queue-timeout', 'log-dir'] as const;
    const unsupported = plainOnly.find((flag) => flags[flag] !== undefined);
    if (unsupported && (inView || (names.length === 0 && !awaits))) {
      throw new UserError(`--${unsupported} needs a name, and plain output`, {
        nextStep: 'Use wait or logs -f, or add a pipe: watch NAME | cat',
      });
    }
    const { kinds } = json || flags.kind.length > 0 ? kindsOf(flags) : ANY_KIND;
    const limits = waitLimitsOf(flags);
    const reconnectTimeoutMs = reconnectTimeoutOf(flags, inView);
    const summaryFile = outputFile(flags['summary-file'], 'summary-file', connectionFiles(flags, app.host));
    const connected = await app.connect({ reconnectTimeoutMs, isFollowing: true });
    const awaited = awaitedJobsOf(connected, names, flags);
    if (awaited && inView) {
      const { watchAwaitedInView } = await import('./in-view.ts');
      return watchAwaitedInView(app, connected, awaited, {
        timeoutMs: limits.timeoutMs,
        color: flags.color,
        summaryFile,
      });
    }
    const targets = awaited ? [] : await resolveNames(app, connected, names);
    const namespace = flags['all-namespaces'] ? undefined : connected.namespace;
    const labelSelector = flags.selector;
    if (inView) {
      noteEarlierEnds(app, connected.cluster, targets);
      const { watchInView } = await import('./in-view.ts');
      return watchInView(
        app,
        connected,
        { namespace, labelSelector, kinds, jobs: jobsOf(targets), color: flags.color },
        summaryFile,
      );
    }
    if (targets.length === 0 && !awaited)
      return printStateChanges(app, connected, { namespace, labelSelector, kinds }, json);
    if (flags['log-dir'] !== undefined) prepareLogDir(flags['log-dir']);
    const logs = { follow: true, logDir: flags['log-dir'] };
    const options: FollowOptions = {
      logFormat: { prefix: flags.prefix, timestamps: flags.timestamps },
      limits,
      json,
      summaryFile,
      logs,
      until: 'end',
      failFast: false,
    };
    return awaited ? followAwaited(app, connected, awaited, options) : followTargets(app, connected, targets, options);
  },
});
