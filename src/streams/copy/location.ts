import { posix } from 'node:path';
import { UserError } from '../../support/errors.ts';

export type RemoteLocation =
  /** `name` is in any form that names a Job. */
  | { kind: 'job'; name: string; path: string }
  /** `path` is relative to the top of the volume. */
  | { kind: 'claim'; name: string; path: string };

export type CopyRequest = { direction: 'download' | 'upload'; local: string; remote: RemoteLocation };

const CLAIM_TYPE = /^(pvc|persistentvolumeclaims?)\//i;
/** `NAME:`, `TYPE/NAME:` or `@latest:`. A local path with a colon is written `./a:b`. */
const REMOTE = /^((?:[a-z][a-z0-9.-]*\/|@)?[a-z0-9][\w.-]*):(.*)$/is;
const DRIVE = /^[a-z]:/i;
const FORMS = 'Write one side as job/NAME:PATH or pvc/NAME:PATH.';

export function parseCopyRequest(source: string, destination: string, platform: NodeJS.Platform): CopyRequest {
  const [from, to] = [source, destination].map((argument) => parseRemote(argument, platform));
  if (from && to) {
    throw new UserError('both sides are in the cluster', {
      nextStep: 'Copy through a local folder. If a local name has a colon, put ./ before it.',
    });
  }
  const remote = from ?? to;
  if (!remote) throw new UserError('both sides are local', { nextStep: FORMS });
  const local = from ? destination : source;
  if (local === '') throw new UserError('the local path is empty', { nextStep: 'Write . for the current folder.' });
  if (local === '-') {
    throw new UserError('cp does not use stdin or stdout', {
      nextStep: 'For a pipe, use kubectl kjob exec with cat or tar. For a file named -, write ./-',
    });
  }
  return { direction: from ? 'download' : 'upload', local, remote };
}

function parseRemote(argument: string, platform: NodeJS.Platform): RemoteLocation | undefined {
  const [, name, path = ''] = REMOTE.exec(argument) ?? [];
  if (name === undefined || (platform === 'win32' && DRIVE.test(argument))) return undefined;
  if (!CLAIM_TYPE.test(name)) return { kind: 'job', name, path };
  const relative = path.replace(/^\/+/, '');
  if (/^\.\.(\/|$)/.test(posix.normalize(relative))) {
    throw new UserError(`"${argument}" is outside the claim`, { nextStep: 'Give a path from the top of its volume.' });
  }
  return { kind: 'claim', name: name.replace(CLAIM_TYPE, ''), path: relative };
}

/** A path that no program can take for an option, and that `cd` does not look up in CDPATH. */
export const asArgument = (path: string): string => (/^\.?\//.test(path) ? path : `./${path}`);
