import { nameOf } from '../../objects/kubernetes.ts';
import { CODE_CONTAINER } from '../../objects/marks.ts';
import { UserError } from '../../support/errors.ts';
import type { DraftJob } from '../draft.ts';
import { ARCHIVE_VOLUME, unpackScript } from './code.ts';
import { escapeExpansion } from './variables.ts';

const SCRIPT_NAME = 'kjob-start';
/** `sh`, `-c`, the script, its name, the checksum and the folder. */
const PREFIX_LENGTH = 6;

/**
 * For a pod that can take neither an init container nor a working directory: its container's own shell unpacks the
 * code and changes the directory, and then runs the command.
 */
export function withStartScript(job: DraftJob): DraftJob['spec']['template'] {
  const { template } = job.spec;
  const { initContainers, containers, ...pod } = template.spec;
  const [{ workingDir, command = [], ...container } = {}] = containers;
  if (workingDir === undefined) return template;
  if (command.length === 0) {
    throw new UserError(`${job.kind} "${nameOf(job)}" must name its command, for kjob to start that in ${workingDir}`, {
      nextStep: 'Add it after --, such as: -- torchrun train.py',
    });
  }
  const checksum = initContainers?.find(({ name }) => name === CODE_CONTAINER)?.command?.at(-1);
  const isWrapped = command[3] === SCRIPT_NAME;
  // A saved manifest may bring code of its own.
  if (isWrapped && command[4] && !checksum) return template;
  const unpack = checksum ? `(${unpackScript('"$2"')}) || exit 126\n` : '';
  const script = `${unpack}cd "$2" || exit 126\nshift 2\nexec "$@"`;
  const prefix = ['sh', '-c', script, SCRIPT_NAME, checksum ?? '', workingDir].map(escapeExpansion);
  const volumeMounts = checksum
    ? [
        ...(container.volumeMounts ?? []).filter(({ name }) => name !== ARCHIVE_VOLUME),
        { name: ARCHIVE_VOLUME, mountPath: `/${ARCHIVE_VOLUME}` },
      ]
    : container.volumeMounts;
  const started = { ...container, command: [...prefix, ...command.slice(isWrapped ? PREFIX_LENGTH : 0)], volumeMounts };
  return { ...template, spec: { ...pod, containers: [started] } };
}
