import { UserError } from '../../support/errors.ts';
import { EXIT } from '../../support/exit-codes.ts';
import { excerpt } from '../../support/text.ts';
import { ConnectionBroken } from '../errors.ts';
import { FAILED, MISSING_TOOL } from './scripts.ts';

type NextSteps = { whenDenied: string; whenToolMissing: string };

/** What dd prints when all is well, and what tar prints after its real errors. */
const NOISE = new RegExp(
  String.raw`^(\d+\+\d+ records (in|out)|\d+ bytes .*copied.*|${FAILED}|tar: (Exiting with failure|error exit delayed|Error is not recoverable).*)?$`,
);
/** The checksums decide about a file that changed, and one that was deleted is no longer part of the source. */
const HARMLESS_TO_TAR = /: (file changed as we read it|File removed before|File shrank|socket ignored|.*No such file)/;
const FREE_SPACE = 'Free some space there, or choose another destination.';

/** The connection kept breaking. */
export class CopyBroken extends UserError {
  override readonly name = 'CopyBroken';
  override readonly exitCode = EXIT.unknown;

  constructor(cause: Error) {
    super(`the copy did not finish: ${cause.message}`, {
      nextStep: 'Check the network and the pod, and try again.',
      cause,
    });
  }
}

export const outputLost = (): ConnectionBroken => new ConnectionBroken("the pod's answer did not arrive");

const messagesIn = (output: string): string[] => output.split('\n').filter((line) => !NOISE.test(line));

/** The errors of `tar -c`, without those that files which are in use cause. */
export const tarErrors = (stderr: string): string[] => messagesIn(stderr).filter((line) => !HARMLESS_TO_TAR.test(line));

/** `action` reads like "write job/train:/out". */
export function remoteError(output: string, action: string, steps: NextSteps): UserError {
  const tool = new RegExp(`^${MISSING_TOOL} (\\w+)$`, 'm').exec(output)?.[1];
  if (tool) return lacksTool(tool, steps);
  const error = (problem: string, nextStep: string): UserError =>
    new UserError(`cannot ${action}: ${problem}`, { nextStep });
  const messages = messagesIn(output);
  const first = excerpt(messages[0]?.replace(/^kjob-cp: ((line )?\d+: )?/, '') ?? 'the command failed');
  const said = first + (messages.length > 1 ? ', and more' : '');
  // Busybox's tar says no more than "short write".
  if (/No space left on device|short write/.test(output)) return error('the disk is full', FREE_SPACE);
  if (/Quota exceeded/i.test(output)) return error('the disk quota is full', FREE_SPACE);
  if (/Read-only file system/.test(output)) return error('the file system is read-only', 'Choose a writable volume.');
  if (/Permission denied|not permitted|can't cd/.test(output)) return error(said, steps.whenDenied);
  if (/^ls: .*(No such file or directory|Not a directory)/s.test(output))
    return error('it does not exist', 'Check the path.');
  return error(said, 'Correct that and try again.');
}

/** Undefined unless the runtime's message says that there is no shell. */
export function notStarted(message: string, steps: NextSteps): UserError | undefined {
  return /"sh"|`sh`|executable file.* not found/.test(message) ? lacksTool('sh', steps) : undefined;
}

const lacksTool = (tool: string, { whenToolMissing }: NextSteps): UserError =>
  new UserError(`the container's image has no ${tool}, which cp needs`, { nextStep: whenToolMissing });
