import { deleteJob, waitUntilDeleted } from '../actions/delete.ts';
import { typedNameOf } from '../objects/job.ts';
import { listWithParents } from '../track/find.ts';
import { readJobs } from '../track/read-once.ts';
import { jobsOf } from '../kinds/kinds.ts';
import { uidOf, type Job } from '../objects/kubernetes.ts';
import { jobTable } from '../output/job-table.ts';
import type { JobReport } from '../state/report.ts';
import { AbortScope, untilAborted } from '../support/abort.ts';
import { formatDuration, parseDuration } from '../support/duration.ts';
import { UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import type { FlagTable } from '../support/flags.ts';
import { Semaphore } from '../support/semaphore.ts';
import { counted } from '../support/text.ts';
import { setDeadline } from '../wait/deadline.ts';
import type { App, Connected } from './app.ts';
import { JOBS_TO_CHANGE, defineCommand, type Invocation } from './command.ts';
import { changeEach } from './common/change-jobs.ts';
import { withoutNeededChildren } from './common/deleting-children.ts';
import { FILTER_FLAGS, filterOf } from './common/filters.ts';
import { JSON_FLAG, SELECTOR_FLAG } from './common/flags.ts';
import { KIND_FLAG, kindsOf } from './common/kinds.ts';
import { checkChangeable, checkSelector, resolveNames, warnOfUnreadable } from './common/targets.ts';

const MAX_PARALLEL_DELETES = 16;

const group = 'Deleting';
// prettier-ignore
const FLAGS = {
  ...SELECTOR_FLAG,
  ...KIND_FLAG,
  ...FILTER_FLAGS,
  'finished-before': { kind: 'text', value: 'DURATION', group: 'Choosing Jobs', describe: 'Jobs that ended at least this long ago' },
  yes: { kind: 'switch', short: 'y', dangerous: true, group, describe: 'Do not ask for confirmation' },
  'dry-run': { kind: 'text', choices: ['client', 'server', 'none'], bare: 'client', group, describe: 'Only print what would be deleted' },
  'ignore-not-found': { kind: 'switch', group, describe: 'Exit 0 if a name or a selector finds nothing' },
  wait: { kind: 'switch', group, describe: 'Return once the Jobs and their pods are gone' },
  timeout: { kind: 'text', value: 'DURATION', group, describe: 'With --wait, give up after this long' },
  ...JSON_FLAG,
} as const satisfies FlagTable;

type DeleteFlags = Invocation<typeof FLAGS>['flags'];

export default defineCommand({
  about: [
    'Delete Jobs with their pods',
    'Without names it lists the Jobs that it would delete, and asks for confirmation.',
  ],
  usage: ['delete NAME... [flags]', 'delete -l SELECTOR | --state STATE | --finished-before DURATION [flags]'],
  examples: [
    ['Clear out what succeeded over a week ago', 'kubectl kjob delete --state succeeded --finished-before 7d --yes'],
    ['Delete a Job, and all points of a sweep', 'kubectl kjob delete train tune'],
  ],
  flags: FLAGS,
  positionals: JOBS_TO_CHANGE,
  async run({ flags, names }, app) {
    checkSelector(flags.selector, names);
    const timeoutMs = parseDuration(flags.timeout ?? '0', 'timeout');
    if (timeoutMs > 0 && !flags.wait)
      throw new UserError('--timeout works only with --wait', { nextStep: 'Add --wait.' });
    checkChangeable(names, 'delete');
    const connected = await app.connect();
    const dryRun = flags['dry-run'] === 'none' ? undefined : flags['dry-run'];
    const selected = await selectJobs(app, connected, names, flags);
    const jobs = await withoutNeededChildren(app, connected.cluster, selected.jobs, { areNamed: names.length > 0 });
    const uids = new Set(jobs.map(uidOf));
    const reports = selected.reports.filter(({ uid }) => uids.has(uid));
    if (jobs.length === 0) app.console.say('no Jobs to delete');
    else if (names.length === 0 && !flags.yes && !dryRun) await confirm(app, connected, reports);
    const json = flags.output === 'json';
    if (flags.wait && !dryRun) return deleteAndWait(app, connected, jobs, { json, timeoutMs });
    return changeEach(app, jobs, json, async (job) => {
      if (dryRun !== 'client') await deleteJob(connected.cluster, job, app.signal, { dryRun: dryRun === 'server' });
      return dryRun ? 'would be deleted' : 'deleted';
    });
  },
});

async function deleteAndWait(
  app: App,
  { cluster }: Connected,
  jobs: readonly Job[],
  { json, timeoutMs }: { json: boolean; timeoutMs: number },
): Promise<number> {
  const scope = new AbortScope(app.signal);
  const { signal } = scope;
  setDeadline(cluster.clock, cluster.clock.now() + (timeoutMs || Infinity), () => scope.abort());
  // A Job that a finalizer holds must not keep the later ones from being deleted.
  const limiter = new Semaphore(MAX_PARALLEL_DELETES);
  const deletions = new Map(
    jobs.map((job) => [job, limiter.run(() => deleteJob(cluster, job, signal, { foreground: true }))]),
  );
  void Promise.allSettled(deletions.values());
  const exitCode = await changeEach(app, jobs, json, async (job) => {
    let activity = `waiting for ${typedNameOf(job)} to be deleted`;
    try {
      await deletions.get(job);
      await waitUntilDeleted(cluster, job, signal, (message) => app.console.say((activity = message)));
      return 'deleted';
    } catch (error) {
      if (!signal.aborted) throw error;
      throw new UserError(`the --timeout of ${formatDuration(timeoutMs)} has passed while ${activity}`);
    }
  });
  return exitCode !== EXIT.success && signal.aborted ? EXIT.timedOut : exitCode;
}

async function selectJobs(
  app: App,
  connected: Connected,
  names: string[],
  flags: DeleteFlags,
): Promise<{ jobs: Job[]; reports: JobReport[] }> {
  const { signal } = app;
  const { cluster, namespace } = connected;
  const { selector, 'finished-before': age, 'ignore-not-found': ignoreNotFound } = flags;
  const isFiltered = flags.state.length > 0 || age !== undefined || flags.queue !== undefined || flags.mine;
  if (names.length === 0 && selector === undefined && !isFiltered) {
    throw new UserError('no Job was named', { nextStep: 'Give a name, -l SELECTOR, --state or --finished-before.' });
  }
  const ageMs = age === undefined ? undefined : parseDuration(age, 'finished-before');
  const kinds = kindsOf(flags);
  const matches = await filterOf(flags, connected, signal);
  const found = await (names.length > 0
    ? resolveNames(app, connected, names, { ignoreNotFound }).then(jobsOf)
    : listWithParents(cluster, { ...kinds, namespace, labelSelector: selector }, signal));
  if (found.length === 0 && selector !== undefined && !ignoreNotFound) {
    throw new UserError(`no Job in namespace ${namespace} matches the selector "${selector}"`, {
      nextStep: 'If that is to be expected, add --ignore-not-found.',
    });
  }
  if (names.length > 0 && !isFiltered) return { jobs: found, reports: [] };
  const isOld = ({ finishedAt }: JobReport): boolean =>
    ageMs === undefined || Date.parse(finishedAt ?? '') <= cluster.now() - ageMs;
  const { trackedJobs, unreadable } = await readJobs(cluster, namespace, found, signal);
  if (flags.state.length > 0) warnOfUnreadable(app, unreadable);
  const matching = trackedJobs.filter(({ report }) => matches(report) && isOld(report));
  // Without its Workload, a Job that waits in a queue looks like one that a person has suspended.
  const chosen = matching.filter(({ report }) => flags.state.length === 0 || report.reason !== 'WorkloadUnreadable');
  if (chosen.length < matching.length)
    app.console.say(`skipping ${counted(matching.length - chosen.length, 'Job')} that may be queued, not suspended`);
  return { jobs: chosen.map(({ job }) => job), reports: chosen.map(({ report }) => report) };
}

async function confirm(
  { host, console, signal }: App,
  { cluster, namespace }: Connected,
  reports: JobReport[],
): Promise<void> {
  const what = `${counted(reports.length, 'Job')} in namespace ${namespace}`;
  host.stderr.write(
    `${jobTable(reports, { now: cluster.now(), colors: console.colors, width: host.stderr.columns }).join('\n')}\n`,
  );
  if (!host.stdin.isTTY)
    throw new UserError(`this would delete ${what}, and there is no terminal to ask on`, { nextStep: 'Add --yes.' });
  host.stderr.write(`Delete ${what}? [y/N] `);
  const answered = new Promise<unknown>((resolve) => host.stdin.once('data', resolve).once('end', resolve));
  const answer = String(await untilAborted(answered, signal).finally(() => host.stdin.pause()));
  if (!/^\s*y(es)?\s*$/i.test(answer)) throw new UserError('nothing was deleted');
}
