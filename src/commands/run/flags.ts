import { SUBMIT_FLAGS } from '../../manifest/flags.ts';
import { LOCAL_PATH, type FlagTable } from '../../support/flags.ts';
import { CONFIG_FLAGS, LIMIT_FLAGS, LOG_FLAGS, SUMMARY_FLAG } from '../common/flags.ts';

// prettier-ignore
export const RUN_FLAGS = {
  ...SUBMIT_FLAGS,
  'max-active': { kind: 'text', value: 'N', inFiles: 'any', group: 'Many Jobs', describe: 'Maximum number of submitted, unfinished Jobs at a time' },
  'fail-fast': { kind: 'switch', inFiles: 'any', group: 'Many Jobs', describe: 'Once a Job fails, submit no more and give up on the others' },
  'result-file': { kind: 'text', value: 'FILE', complete: LOCAL_PATH, group: 'Results', describe: 'Write what `result` would print to FILE, before any clean-up' },

  detach: { kind: 'switch', short: 'd', inFiles: 'any', group: 'Waiting', describe: 'Print the name and exit, without waiting' },
  watch: { kind: 'switch', short: 'w', inFiles: 'any', group: 'Waiting', describe: 'Open the live view' },
  for: { kind: 'text', choices: ['end', 'main-exit'], default: 'end', inFiles: 'any', group: 'Waiting', describe: "What to wait for; main-exit is the main container's last exit, even if a proxy keeps the pod alive" },
  port: { kind: 'list', value: '[LOCAL:]PORT', group: 'Waiting', describe: 'Forward a port of 127.0.0.1 to the running pod; LOCAL 0 picks a free one' },
  ...LIMIT_FLAGS,

  rm: { kind: 'switch', dangerous: true, inFiles: 'any', group: 'Clean-up and reruns', describe: 'Delete the Job at the end, and on Ctrl-C, unless output was not delivered' },
  'rm-on': { kind: 'text', choices: ['succeeded', 'failed'], dangerous: true, inFiles: 'any', group: 'Clean-up and reruns', describe: 'Delete the Job if it ends this way' },
  keep: { kind: 'switch', inFiles: 'any', group: 'Clean-up and reruns', describe: 'When giving up, keep even a Job that never started' },
  reattach: { kind: 'switch', group: 'Clean-up and reruns', describe: 'If an identical Job already has this name, follow it' },
  replace: { kind: 'switch', dangerous: true, group: 'Clean-up and reruns', describe: 'If a finished Job or sweep has this name, delete it first' },
  'replace-failed': { kind: 'switch', dangerous: true, group: 'Clean-up and reruns', describe: 'With --reattach, replace the Jobs that failed, also after a fix' },

  'dry-run': { kind: 'text', choices: ['client', 'server', 'none'], bare: 'client', inFiles: 'none', group: 'Output', describe: 'Create nothing; with -o, print the objects' },
  output: { kind: 'text', short: 'o', choices: ['json', 'yaml'], group: 'Output', describe: 'Print events as JSON lines, or the objects of a dry run' },
  ...SUMMARY_FLAG,
  ...LOG_FLAGS,
  ...CONFIG_FLAGS,
} as const satisfies FlagTable;
