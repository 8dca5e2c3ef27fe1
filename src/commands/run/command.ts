import { SUBMIT_FLAGS } from '../../manifest/flags.ts';
import { LOCAL_PATH, type FlagTable } from '../../support/flags.ts';
import { defineCommand } from '../command.ts';
import { LIMIT_FLAGS, LOG_FLAGS, SUMMARY_FLAG } from '../common/flags.ts';

// prettier-ignore
export const RUN_FLAGS = {
  ...SUBMIT_FLAGS,
  'max-active': { kind: 'text', value: 'N', group: 'Many Jobs', describe: 'Most Jobs that are submitted and unfinished at a time' },
  'fail-fast': { kind: 'switch', group: 'Many Jobs', describe: 'Once a Job fails, submit no more and give up on the others' },
  'result-file': { kind: 'text', value: 'FILE', complete: LOCAL_PATH, group: 'Results', describe: 'Write what `result` would print to FILE, before any clean-up' },

  detach: { kind: 'switch', short: 'd', group: 'Waiting', describe: 'Print the name and exit, without waiting' },
  watch: { kind: 'switch', short: 'w', group: 'Waiting', describe: 'Open the live view' },
  ...LIMIT_FLAGS,

  rm: { kind: 'switch', group: 'Afterwards', describe: 'Delete the Job at the end, and on Ctrl-C' },
  'rm-on': { kind: 'text', choices: ['succeeded', 'failed'], group: 'Afterwards', describe: 'Delete the Job if it ends this way' },
  keep: { kind: 'switch', group: 'Afterwards', describe: 'When giving up, keep even a Job that never started' },
  reattach: { kind: 'switch', group: 'Afterwards', describe: 'If the same submission has this name already, follow it' },
  'replace-failed': { kind: 'switch', group: 'Afterwards', describe: 'With --reattach, replace a Job that failed' },

  'dry-run': { kind: 'text', choices: ['client', 'server', 'none'], bare: 'client', group: 'Output', describe: 'Create nothing; with -o, print the objects' },
  output: { kind: 'text', short: 'o', choices: ['json', 'yaml'], group: 'Output', describe: 'Print events as JSON lines, or the objects of a dry run' },
  ...SUMMARY_FLAG,
  ...LOG_FLAGS,
} as const satisfies FlagTable;

export default defineCommand({
  about: [
    'Submit a Job, print its logs, and exit with its result',
    'It says why the Job waits, and follows it through queueing, preemption and retries. The exit code is 0 only if the Job is complete; else that of the container which failed it, or 123 (outcome unknown), 124 (time limit), 125 (not submitted) or 126 (cannot start). Ctrl-C leaves the Job running.',
  ],
  usage: [
    'run [NAME] --image IMAGE [flags] [-- COMMAND...]',
    'run [NAME] -f FILE|DIR|- [flags] [-- COMMAND...]',
    'run [NAME] --from cronjob/NAME|job/NAME [flags] [-- COMMAND...]',
  ],
  examples: [
    ['Run a command, and delete the Job afterwards', 'kubectl kjob run --image busybox:1.35 --rm -- echo hello'],
    [
      "Wait in Kueue's queue main",
      'kubectl kjob run train --image busybox:1.35 --queue main --cpu 100m -- echo training',
    ],
    [
      'Run once, however often this line is run',
      'kubectl kjob run migrate --image busybox:1.35 --no-rerun --reattach -- echo migrating',
    ],
    [
      'Sweep over four points, two at a time',
      'kubectl kjob run tune --image busybox:1.35 --matrix LR=0.1,0.01 --matrix BS=16,32 --max-active 2 -- echo {{LR}} {{BS}}',
    ],
  ],
  flags: RUN_FLAGS,
  positionals: { min: 0, max: 1, describe: 'a name for the Job' },
  trailingCommand: "the Job's own command",
  run: async (invocation, app) => (await import('./run-plan.ts')).planAndRun(invocation, app),
});
