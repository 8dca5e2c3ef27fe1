import { WRAPPER_SHELL } from './claim-log.ts';

export const SHELL_COMMAND: readonly string[] = ['sh', '-c', 'command -v bash >/dev/null && exec bash; exec sh'];

/** The wrapper's `$0`, by which it is known. */
const WRAPPER_NAME = 'kjob-terminal';
const MAX_WAIT_SECONDS = 15;

/**
 * Attach replays nothing, and the log lacks a line until its end, so a prompt from before the attach would be lost. A
 * new terminal has no size until a client sets one. This waits for that, and then becomes the program.
 */
const WAIT_FOR_SIZE = `(command -v stty && for _ in \`seq ${MAX_WAIT_SECONDS * 10}\`; do
  case \`stty size\` in [1-9]*) break; esac; sleep 0.1
done) >/dev/null 2>&1; exec "$@"`;

export const withTerminalWait = (command: readonly string[]): string[] => [
  WRAPPER_SHELL,
  '-c',
  WAIT_FOR_SIZE,
  WRAPPER_NAME,
  ...withoutTerminalWait(command),
];

/** Returns any other command as it is. */
export const withoutTerminalWait = (command: readonly string[]): readonly string[] =>
  command[3] === WRAPPER_NAME ? command.slice(4) : command;
