import { textOf, type RawPath } from '../../code/folder.ts';
import { UserError } from '../../support/errors.ts';

/** Windows takes these for separators, drives, streams or devices, or drops the last character. */
// eslint-disable-next-line no-control-regex -- Windows forbids control characters in names
const INVALID_ON_WINDOWS = /[\\:*?"<>|\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|$)/i;

/** An archive's name as a path below the top of the copy, which is empty. Refuses one that could lead elsewhere. */
export function entryPath(name: RawPath, platform: NodeJS.Platform): RawPath {
  const parts = name.split('/').filter((part) => part !== '' && part !== '.');
  if (name.startsWith('/') || parts.includes('..') || name.includes('\0')) throw unsafeEntry(name);
  if (platform === 'win32' && parts.some((part) => INVALID_ON_WINDOWS.test(part))) {
    throw new UserError(`Windows does not allow the name "${textOf(name)}"`, {
      nextStep: 'Rename it in the cluster, or copy that file by itself under another name.',
    });
  }
  return parts.join('/');
}

export function unsafeEntry(name: RawPath): UserError {
  return new UserError(`the pod sent "${textOf(name)}", which is not inside the source; nothing was copied`, {
    nextStep: "Check that the image's tar is what it claims to be.",
  });
}
