import { SHELL_COMMAND, withTerminalWait } from '../objects/terminal.ts';
import { EXIT } from '../support/exit-codes.ts';
import { withDefaults, type FlagTable, type GivenFlags } from '../support/flags.ts';
import { defineCommand } from './command.ts';
import { GLOBAL_FLAGS } from './global-flags.ts';
import { RUN_FLAGS } from './run/flags.ts';

const DEADLINE = '8h';
/** An interactive shell ignores SIGTERM, so a longer time would only keep the next Job waiting. */
const GRACE_PERIOD = '2s';
/** For a shell that ends with no `shell` command attached. */
const TTL = '10s';

/** The flags of `run` that make no sense for one interactive pod. */
// prettier-ignore
const LEFT_OUT = [
  'nodes', 'array', 'completions', 'parallelism', 'retries', 'matrix', 'params', 'only-failed', 'max-active', 'fail-fast',
  'result', 'result-via', 'result-file', 'watch', 'rm-on', 'reattach', 'replace-failed', 'log-dir', 'log-to', 'prefix', 'timestamps',
];

// prettier-ignore
const SHELL_FLAGS: FlagTable = {
  ...Object.fromEntries(Object.entries(RUN_FLAGS).filter(([name]) => !LEFT_OUT.includes(name))),
  deadline: { ...RUN_FLAGS.deadline, describe: `End the shell once it has been active this long; by default ${DEADLINE}` },
  stdin: { ...RUN_FLAGS.stdin, describe: 'Always on' },
  tty: { ...RUN_FLAGS.tty, describe: 'On whenever stdin is a terminal' },
  rm: { ...RUN_FLAGS.rm, describe: 'On unless --keep is given' },
  keep: { ...RUN_FLAGS.keep, describe: 'Keep the Job when the shell ends' },
};

export default defineCommand({
  about: [
    'Submit a Job with a shell, and delete it when the shell ends',
    `It says why the Job waits, opens bash or else sh, and exits with the shell's code. The shell outlives a dropped connection. Ctrl-P Ctrl-Q detaches, and attach returns. A forgotten shell ends after ${DEADLINE}. The defaults in .kjob.yaml apply.`,
  ],
  usage: ['shell [NAME] [flags] [-- COMMAND...]'],
  examples: [
    ['Open a shell', 'kubectl kjob shell --image busybox:1.35'],
    [
      'Wait in a queue, and stay for up to a day',
      'kubectl kjob shell dev --image busybox:1.35 --queue main --cpu 100m --deadline 24h',
    ],
  ],
  flags: SHELL_FLAGS,
  positionals: { min: 0, max: 1, describe: 'a name for the Job' },
  trailingCommand: 'another shell',
  async run({ given: typed, names, command: other }, app) {
    const [{ withRunDefaults }, { planAndRun }] = await Promise.all([
      import('./run/defaults.ts'),
      import('./run/run-plan.ts'),
    ]);
    const [detach, keep] = [typed['detach'] === true, typed['keep'] === true || typed['rm'] === false];
    const tty = detach || typed['dry-run'] !== undefined || app.host.stdin.isTTY === true;
    // As flags of the command line, these win over the files' defaults, which are meant for a run.
    const given: GivenFlags = { ...typed, stdin: true, tty, retries: '0', detach, keep, rm: !detach && !keep };
    const command = other.length > 0 ? other : [...SHELL_COMMAND];
    const invocation = { flags: withDefaults({ ...RUN_FLAGS, ...GLOBAL_FLAGS }, given), given, names, command };
    const { flags } = await withRunDefaults(invocation, app);
    const lifetime = {
      deadline: flags.deadline ?? (flags['max-exec-time'] === undefined ? DEADLINE : undefined),
      'grace-period': flags['grace-period'] ?? GRACE_PERIOD,
      'rm-on': undefined,
      ttl: keep ? flags.ttl : ((typed['ttl'] as string | undefined) ?? TTL),
    };
    // `run -t` cannot wrap an entrypoint, but a shell can wait after it.
    const held = tty && flags['keep-entrypoint'] ? withTerminalWait(command) : command;
    return planAndRun({ ...invocation, flags: { ...flags, ...lifetime }, command: held }, app, EXIT.success);
  },
});
