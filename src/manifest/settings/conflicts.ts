import { UserError } from '../../support/errors.ts';
import { FlagConflict } from '../../support/flags.ts';
import type { SubmitFlags } from '../flags.ts';

type Name = keyof SubmitFlags;

const MANY_PODS: Name[] = ['nodes', 'array', 'completions', 'parallelism', 'matrix', 'params', 'only-failed'];
const ONE_POD = 'It needs a Job of one pod. To get into one of many, use: kubectl kjob exec NAME --index N';

const CONFLICTS: [flag: Name, others: Name[], nextStep: string][] = [
  ['filename', ['from'], 'Give one source for the Job.'],
  ['stdin', MANY_PODS, ONE_POD],
  ['tty', MANY_PODS, ONE_POD],
  ['tty', ['log-to'], 'A program that writes to a file has no terminal, so leave one of them out.'],
  ['array', ['completions'], '--array sets the completions, so leave one of them out.'],
  ['nodes', ['array', 'completions', 'parallelism'], '--nodes runs all its ranks at once, so leave one of them out.'],
  ['only-failed', ['matrix', 'params'], "To run a sweep's failed points again, use --reattach --replace-failed."],
  [
    'only-failed',
    ['array', 'nodes', 'completions', 'parallelism'],
    'Each failed index becomes a Job of one pod; --max-active limits how many run at a time.',
  ],
];

/** Refuses flags that are empty, incomplete or in conflict. */
export function checkFlagCombination(flags: SubmitFlags): void {
  for (const [name, value] of Object.entries(flags)) {
    if ([value].flat().includes('')) {
      throw new UserError(`--${name} is empty`, { nextStep: 'Give it a value, or leave the flag out.' });
    }
  }
  const given = (name: Name): boolean => [flags[name]].flat().some(Boolean);
  if (!given('image') && !given('filename') && !given('from')) {
    throw new UserError('there is nothing to run', { nextStep: 'Give --image IMAGE, -f FILE or --from cronjob/NAME.' });
  }
  for (const [flag, others, nextStep] of CONFLICTS) {
    const other = given(flag) && others.find(given);
    if (other) throw new FlagConflict([flag, other], `--${flag} cannot be used with --${other}`, { nextStep });
  }
  // Not a FlagConflict: neither a default queue nor a default --no-rerun is safe to leave out.
  if (given('no-rerun') && given('queue')) {
    throw new UserError('--no-rerun cannot be used with --queue', {
      nextStep: 'Kueue starts a preempted Job again, so leave one of them out.',
    });
  }
  if (Number(flags.retries) > 0 && given('no-rerun')) {
    throw new FlagConflict(['retries', 'no-rerun'], `--retries ${flags.retries} cannot be used with --no-rerun`, {
      nextStep: 'A retry is a rerun, so leave --retries out.',
    });
  }
  if (given('result-via') && !given('result')) {
    throw new FlagConflict(['result-via'], '--result-via needs --result', {
      nextStep: 'Name the file with --result PATH.',
    });
  }
  if (flags.stdin && [...flags.filename, ...flags['env-file'], flags.params].includes('-')) {
    throw new UserError('stdin ("-") cannot be both an input of kjob and of the program', {
      nextStep: "Put kjob's input in a file.",
    });
  }
  if ([...flags.filename, ...flags['env-file'], flags.params].filter((file) => file === '-').length > 1) {
    throw new UserError('stdin ("-") is named more than once', { nextStep: 'Put all but one of the inputs in files.' });
  }
}

/** Only the node knows an image's entrypoint, so kjob cannot wrap it. A manifest may have a command of its own. */
export function checkLogToCommand(flags: SubmitFlags, command: readonly string[]): void {
  if (flags['log-to'] === undefined || flags.filename.length > 0 || flags.from !== undefined) return;
  if (command.length > 0 && !flags['keep-entrypoint']) return;
  throw new FlagConflict(['log-to'], "--log-to needs the whole command, and cannot run the image's own entrypoint", {
    nextStep: `Give the program and its arguments after --${flags['keep-entrypoint'] ? ', without --keep-entrypoint' : ''}.`,
  });
}
