import { parentKindOf } from '../../kinds/parent-kinds.ts';
import type { Plan, PlannedJob } from '../../manifest/plan.ts';
import { removalWarnings } from '../../manifest/removal.ts';
import { resultMarkOf } from '../../objects/job.ts';
import { RESULT_SIDECAR, type ResultMark } from '../../objects/marks.ts';
import { parsePortMappings } from '../../streams/forward/port-mappings.ts';
import type { TakenNameOptions } from '../../submit/existing.ts';
import { UserError } from '../../support/errors.ts';
import { FlagConflict, type GivenFlags } from '../../support/flags.ts';
import type { Invocation } from '../command.ts';
import { mainExitRefused } from '../common/kinds.ts';
import type { RUN_FLAGS } from './flags.ts';
import { checkExclusiveFlags } from '../common/flags.ts';

export type RunFlags = Invocation<typeof RUN_FLAGS>['flags'];

const WOULD_RUN_AGAIN = 'a removed Job would run again';
const NEEDS_CLIENT = 'it needs kjob to stay attached';

export const isDryRun = (flags: RunFlags): boolean => (flags['dry-run'] ?? 'none') !== 'none';

export function checkRunFlags(flags: RunFlags): void {
  checkExclusiveFlags(flags, [
    ['reattach', 'rm', WOULD_RUN_AGAIN],
    ['reattach', 'rm-on', WOULD_RUN_AGAIN],
    ['replace', 'replace-failed', 'one deletes what succeeded, and the other keeps it'],
    ['replace', 'reattach', 'one deletes the Job that the other follows'],
    ['rm', 'keep', 'one deletes what the other keeps'],
    ['rm', 'rm-on', '--rm deletes the Job however it ends'],
    ['watch', 'stdin', 'the live view takes the keyboard'],
    ['watch', 'tty', 'the live view takes the terminal'],
    ['log-dir', 'tty', "a terminal's output is not read as a log"],
    ['watch', 'output', 'the live view takes the terminal'],
    ...['rm', 'rm-on', 'watch', 'log-dir', 'result-file', 'max-active', 'queue-timeout'].map(
      (flag) => [flag, 'detach', NEEDS_CLIENT] as const,
    ),
  ]);
  checkExclusiveFlags({ for: flags.for !== 'end', port: flags.port.length > 0, detach: flags.detach }, [
    ['for', 'detach', NEEDS_CLIENT],
    ['port', 'detach', NEEDS_CLIENT],
  ]);
  parsePortMappings(flags.port);
  if (!isDryRun(flags) && !flags.detach) checkExclusiveFlags(flags, [['output', 'tty', 'the terminal takes stdout']]);
  if (flags['replace-failed'] && !flags.reattach)
    throw new FlagConflict(['replace-failed'], '--replace-failed works only with --reattach', {
      nextStep: 'Add --reattach.',
    });
  if (flags.output === 'yaml' && !isDryRun(flags)) {
    throw new FlagConflict(['output'], '-o yaml prints the objects of a dry run', {
      nextStep: 'Add --dry-run=client, or use -o json for events.',
    });
  }
}

/** To Slurm, `-t 90` is a time limit. Here it would be a terminal, and a Job named 90. */
export function checkNoTimeLimit(given: GivenFlags, name = ''): void {
  if (!given['tty'] || !/^\d[\d:-]*[smhd]?$/.test(name)) return;
  throw new UserError(`-t gives the program a terminal, so "${name}" would be the Job's name`, {
    nextStep: 'For a time limit, write it like --deadline=90m.',
  });
}

export const nameOptionsOf = (flags: RunFlags): TakenNameOptions => ({
  reattach: flags.reattach,
  replaceFailed: flags['replace-failed'],
  replace: flags.replace,
  deletesJobs: flags.rm || flags['rm-on'] !== undefined,
});

export const hasResults = ({ jobs }: Plan): boolean => jobs.some(({ job }) => resultMarkOf(job));

/** Returns notices. */
export function checkPlan(plan: Plan, flags: RunFlags): string[] {
  const { jobs } = plan;
  if ((flags.reattach || flags.replace) && jobs.some(({ named }) => !named)) {
    throw new UserError(`--${flags.replace ? 'replace' : 'reattach'} needs a name to find the Job by`, {
      nextStep: 'Give one: kubectl kjob run NAME ...',
    });
  }
  if (flags.port.length > 0 && jobs.length > 1) {
    throw new UserError(`--port forwards to one Job, and this run has ${jobs.length}`, {
      nextStep: 'Leave it out, and reach one of them with kubectl kjob port-forward.',
    });
  }
  if (flags['result-file'] !== undefined && !hasResults(plan)) {
    throw new UserError('--result-file needs a result to write', {
      nextStep: 'Name the file in the container with --result PATH.',
    });
  }
  const parent = jobs.find(({ job }) => parentKindOf(job))?.job;
  if (parent && flags.for === 'main-exit') throw mainExitRefused(parent);
  const isOnePod = ({ job }: PlannedJob): boolean =>
    job.kind === 'Job' && (job.spec?.completions ?? job.spec?.parallelism ?? 1) === 1;
  if ((flags.stdin || flags.tty) && (jobs.length !== 1 || !jobs.every(isOnePod))) {
    throw new UserError(`--${flags.stdin ? 'stdin' : 'tty'} needs one Job of one pod`, {
      nextStep: 'To get into one of many pods, use: kubectl kjob exec NAME --index N',
    });
  }
  const needsPodToEnd = (mark: ResultMark | undefined): boolean =>
    mark?.via === 'sidecar' || mark?.container === RESULT_SIDECAR;
  if (flags.for === 'main-exit' && jobs.some(({ job }) => needsPodToEnd(resultMarkOf(job)))) {
    throw new UserError('--for=main-exit cannot get this result, which a sidecar hands over only when the pod ends', {
      nextStep: 'Use --result-via message with a path outside any volume, or leave out --for.',
    });
  }
  const takesResults = flags['result-file'] ?? flags['summary-file'] ?? flags.output;
  if (flags.result !== undefined && !takesResults && (flags.rm || flags['rm-on'] === 'succeeded')) {
    return ['warning: the result is deleted with its Job; to keep it, add --result-file FILE'];
  }
  return flags.reattach ? removalWarnings(jobs.map(({ job }) => job)) : [];
}
