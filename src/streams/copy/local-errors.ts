import { UserError } from '../../support/errors.ts';

const DISK_FULL = ['the disk is full', 'Free some space, or choose another destination.'] as const;
const DENIED = ['permission is denied', 'Check its permissions, or choose another destination.'] as const;
const TWO_NAMES = [
  'the source has another name that is the same to this file system',
  'Copy the two one at a time, under different names.',
] as const;
const WRITE_PROBLEMS: Record<string, readonly [problem: string, nextStep: string]> = {
  ENOSPC: DISK_FULL,
  EDQUOT: ['your disk quota is full', DISK_FULL[1]],
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: ['the file system is read-only', 'Choose another destination.'],
  EEXIST: TWO_NAMES,
  ENOTDIR: TWO_NAMES,
};

/** Rethrows a file system error as a `UserError` that names the path. */
export function writing<T>(path: () => string, write: () => T): T {
  try {
    return write();
  } catch (cause) {
    const { code, message, syscall } = cause as NodeJS.ErrnoException;
    if (syscall === undefined) throw cause;
    const [problem, nextStep] = WRITE_PROBLEMS[code ?? ''] ?? [message.replace(/, \w+ '.*/s, ''), 'Check the path.'];
    throw new UserError(`cannot write "${path()}": ${problem}`, { nextStep, cause });
  }
}
