import { SHELL_COMMAND } from '../../objects/terminal.ts';
import { UserError } from '../../support/errors.ts';
import type { FlagTable } from '../../support/flags.ts';
import { defineCommand, ONE_JOB } from '../command.ts';
import { CONTAINER_FLAGS, containerChoiceOf } from '../common/container-flags.ts';
import { LIMIT_FLAGS, reconnectTimeoutOf, waitLimitsOf } from '../common/flags.ts';
import { canUseTerminal, warnOfBareInterpreter } from '../common/stdin-flags.ts';
import { resolveName } from '../common/targets.ts';

// prettier-ignore
const EXEC_FLAGS = {
  stdin: { kind: 'switch', short: 'i', group: 'Input', describe: 'Pass stdin to the command' },
  tty: { kind: 'switch', short: 't', group: 'Input', describe: 'Give the command a terminal' },
  ...CONTAINER_FLAGS,
  ...LIMIT_FLAGS,
  timeout: { ...LIMIT_FLAGS.timeout, describe: 'Give up after this long without a running pod' },
} as const satisfies FlagTable;

export default defineCommand({
  about: [
    "Run a command in a Job's running pod",
    "It waits for a pod if need be, and says why. The exit code is the command's, or 123 (the connection broke), 124 (time limit), 125 (not run) or 126 (cannot start). Without COMMAND, it opens bash or else sh.",
  ],
  usage: ['exec NAME [flags] [-- COMMAND...]'],
  examples: [
    ['Open a shell beside the running program', 'kubectl kjob exec train'],
    ['List the processes of rank 1', 'kubectl kjob exec train --index 1 -- ps'],
    ['Run a local script there', 'kubectl kjob exec train -i -- sh <check.sh'],
  ],
  flags: EXEC_FLAGS,
  positionals: ONE_JOB,
  trailingCommand: 'the command to run',
  async run({ flags, names: [name = ''], command: given }, app) {
    const limits = waitLimitsOf(flags);
    const choice = containerChoiceOf(flags);
    const opensShell = given.length === 0;
    if (opensShell && !app.host.stdin.isTTY) {
      throw new UserError('exec needs a command, since stdin is not a terminal', {
        nextStep: 'Put it after --. For a script on stdin, write: -i -- sh',
      });
    }
    const stdin = opensShell || flags.stdin;
    const tty = opensShell || canUseTerminal(app, flags);
    if (!stdin) warnOfBareInterpreter(app, given);
    const stdinTaken = stdin && !app.host.stdin.isTTY;
    const connected = await app.connect({ reconnectTimeoutMs: reconnectTimeoutOf(flags), stdinTaken });
    const resolving = resolveName(app, connected, name);
    connected.cluster.client.dialAhead(app.signal);
    const [target, { execInTarget }] = await Promise.all([resolving, import('./in-target.ts')]);
    const command = opensShell ? SHELL_COMMAND : given;
    return execInTarget(app, connected.cluster, target, { command, stdin, tty, choice, limits });
  },
});
