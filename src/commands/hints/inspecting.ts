import type { FlagHint } from '../../support/flags.ts';

/** The options of squeue, sacct and scancel, and of kubectl get, for the commands that choose among Jobs. */
// prettier-ignore
export const CHOOSING_HINTS: readonly FlagHint[] = [
  { typed: ['--me', '-u'], use: 'mine', advice: 'Use --mine for the Jobs that you submitted.' },
  { typed: ['-p', '--partition', '--account'], use: 'queue', advice: 'Use --queue=NAME.' },
  { typed: ['-t', '--states', '--status', '--field-selector'], use: 'state', advice: 'Choose by state, like --state=queued,running.' },
  { typed: ['--labels', '--label'], use: 'selector', advice: 'Use --selector=K=V.' },
];

// prettier-ignore
export const LIST_HINTS: readonly FlagHint[] = [
  ...CHOOSING_HINTS,
  { typed: ['-w', '--watch', '--watch-only', '-i', '--iterate'], advice: 'Use kubectl kjob watch.' },
  { typed: ['-j', '--job', '--jobs', '--name'], advice: 'Use kubectl kjob status NAME.' },
  { typed: ['--long', '--start'], use: 'output', advice: 'Use --output=wide.' },
  { typed: ['-O', '--format', '--Format', '--json', '--yaml', '--template'], use: 'output', advice: 'Use --output=wide, name, json or yaml.' },
  { typed: ['-S', '--starttime', '--since-time'], use: 'since', advice: 'Use --since=DURATION, like --since=2d.' },
  { typed: ['--noheader'], use: 'no-headers', advice: 'Use --no-headers.' },
  { typed: ['-a', '--all'], use: 'all-namespaces', advice: 'Finished Jobs are listed too. For every namespace, use --all-namespaces.' },
];

// prettier-ignore
export const DELETE_HINTS: readonly FlagHint[] = [
  ...CHOOSING_HINTS,
  { typed: ['--all'], use: 'state', advice: 'Choose the Jobs by name, or with --selector, --state or --finished-before.' },
  { typed: ['--name', '--jobname'], advice: 'Give the names as arguments: kubectl kjob delete NAME...' },
  { typed: ['--cascade'], advice: 'Leave it out: the pods are always deleted too.' },
  { typed: ['--force', '--now', '--grace-period', '--signal'], advice: 'Leave it out: the pods get SIGTERM, and then the grace period of their Job.' },
];

// prettier-ignore
export const LOGS_HINTS: readonly FlagHint[] = [
  { typed: ['-p', '--previous'], use: 'failed', advice: 'Every attempt is printed. For only the pods that failed, use --failed.' },
  { typed: ['--all-containers', '--all-pods', '--max-log-requests'], advice: 'Leave it out: every container of every pod is printed.' },
];

/** The options of sinfo. */
// prettier-ignore
export const QUEUES_HINTS: readonly FlagHint[] = [
  { typed: ['-p', '--partition', '--queue'], advice: 'Give the names as arguments: kubectl kjob queues NAME...' },
  { typed: ['-l', '--long'], use: 'output', advice: 'Use --output=wide.' },
  { typed: ['-O', '--format', '--Format', '--json', '--yaml'], use: 'output', advice: 'Use --output=wide, json or yaml.' },
  { typed: ['--noheader'], use: 'no-headers', advice: 'Use --no-headers.' },
  { typed: ['-a', '--all'], use: 'all-namespaces', advice: 'For every namespace, use --all-namespaces.' },
  { typed: ['-N', '--Node', '--nodes'], advice: 'Queues have quota, not nodes. For those, use kubectl get nodes.' },
];
