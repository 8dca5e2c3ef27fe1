import { basename, dirname, join, posix } from 'node:path';
import { UserError } from '../../support/errors.ts';

export type PathKind = 'file' | 'folder' | 'missing' | 'other';
export type PathSyntax = Pick<typeof posix, 'basename' | 'dirname' | 'join'>;

export const LOCAL_PATHS: PathSyntax = { basename, dirname, join };
/** Unlike `posix.join`, this keeps a leading `./`, and `..` after a symbolic link. */
export const REMOTE_PATHS: PathSyntax = {
  basename: (path) => posix.basename(path),
  dirname: (path) => posix.dirname(path),
  join: (...parts) => parts.join('/').replace(/\/+/g, '/'),
};

/** Incomplete copies are kept in a folder whose name begins with this. */
export const STAGING_PREFIX = '.kjob-partial-';

export type CopySource = {
  kind: 'file' | 'folder';
  /** Undefined for `.`, `DIR/.` and `/`, which stand for what is in the folder. */
  name: string | undefined;
};

/** What exists at the destination as typed, at the source's name inside it, and at its parent. */
export type DestinationFacts = { path: string; kind: PathKind; inside: PathKind; parent: PathKind };

export type Destination = {
  /** What the source becomes. */
  path: string;
  /** The folder to collect it in. It is on the same file system, so that a rename completes the copy. */
  stagingParent: string;
};

export function sourceName(path: string, syntax: PathSyntax): string | undefined {
  const name = syntax.basename(path);
  return /^\.{0,2}$/.test(name) ? undefined : name;
}

/** The rules of `cp -r`. `display` gives a path as the user would write it. */
export function chooseDestination(
  source: CopySource,
  facts: DestinationFacts,
  options: { syntax: PathSyntax; makesPath: boolean; display: (path: string) => string },
): Destination {
  const { syntax, makesPath, display } = options;
  const namesFolder = facts.path.endsWith('/') || syntax.join(facts.path, '/') === facts.path;
  const isNewFolder = facts.kind === 'missing' && namesFolder && (makesPath || source.kind === 'file');
  const goesInside = source.name !== undefined && (facts.kind === 'folder' || isNewFolder);
  const path = goesInside ? syntax.join(facts.path, source.name ?? '') : facts.path.replace(/(?<=[^/:])\/+$/, '');
  const [existing, parent] = goesInside ? [facts.inside, facts.kind] : [facts.kind, facts.parent];
  const parentPath = syntax.dirname(path);
  if (existing === 'missing' && parent !== 'folder' && !(makesPath && parent === 'missing')) {
    throw parent === 'missing'
      ? new UserError(`the folder ${display(parentPath)} does not exist`, { nextStep: 'Add --mkpath to create it.' })
      : new UserError(`${display(parentPath)} is not a folder`, { nextStep: 'Choose another destination.' });
  }
  if (existing !== 'missing' && existing !== source.kind) throw cannotReplace(display(path), existing, source.kind);
  return { path, stagingParent: existing === 'folder' ? path : parentPath };
}

export function cannotReplace(path: string, existing: PathKind, kind: CopySource['kind']): UserError {
  const what = existing === 'other' ? 'a link or a special file' : `a ${existing}`;
  return new UserError(`${path} is ${what}, and cannot be replaced by a ${kind}`, {
    nextStep: 'Remove it, or choose another destination.',
  });
}

/** Nothing says whether another copy still runs, so its folder is named and never removed. */
export function leftoverWarnings(names: readonly string[], own: string, display: (name: string) => string): string[] {
  return names
    .filter((name) => name.startsWith(STAGING_PREFIX) && name !== own)
    .map((name) => `${display(name)} is from another copy; unless that is still running, delete it`);
}
