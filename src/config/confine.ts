import { existsSync, lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { UserError } from '../support/errors.ts';
import { explainFileError } from '../support/read-file.ts';

/** `--log-dir` reaches existing links only this deep, since a pod's name cannot be known in advance. */
const ALWAYS_CHECKED_DEPTH = 2;
/** Deeper links matter only to `--upload`, which refuses a folder with fewer entries than this. */
const MAX_ENTRIES = 10_000;
const NEXT_STEP =
  "A project's file may name only its own files. Give the path on the command line, or in your own file.";

type PathOptions = {
  shownAs: string;
  /** If the path is a folder, the links in it are followed, so they are checked too. */
  followsLinks: boolean;
};

/** Refuses a path that leaves `project`, enters `.git` (which holds credentials and hooks), or is a device or a pipe. */
export function checkInsideProject(path: string, project: string, { shownAs, followsLinks }: PathOptions): void {
  // Before any lookup, because on Windows a lookup of \\HOST\SHARE signs in to that host.
  refuseOutside(path, project, `"${shownAs}" is`);
  try {
    const root = realpathSync.native(project);
    const existing = nearestExisting(path);
    checkTarget(existing, root, shownAs);
    if (followsLinks && existing === path && statSync(path).isDirectory()) {
      for (const link of linksIn(path)) checkTarget(link, root, relative(project, link));
    }
  } catch (error) {
    throw explainFileError(error, `"${shownAs}"`);
  }
}

function checkTarget(path: string, root: string, shownAs: string): void {
  // Writing to a broken link would create its target, wherever that is.
  if (!existsSync(path)) throw new UserError(`"${shownAs}" is a broken link`, { nextStep: 'Fix or remove the link.' });
  refuseOutside(realpathSync.native(path), root, `"${shownAs}" links to a path`);
  const stats = statSync(path);
  if (stats.isFile() || stats.isDirectory()) return;
  throw new UserError(`"${shownAs}" is neither a file nor a folder`, { nextStep: NEXT_STEP });
}

function refuseOutside(path: string, project: string, subject: string): void {
  const inner = relative(project, path);
  const parts = inner.toLowerCase().split(sep);
  if (isAbsolute(inner) || parts[0] === '..') {
    throw new UserError(`${subject} outside the project's folder`, { nextStep: NEXT_STEP });
  }
  if (parts.includes('.git')) throw new UserError(`${subject} inside .git`, { nextStep: NEXT_STEP });
}

function nearestExisting(path: string): string {
  return lstatSync(path, { throwIfNoEntry: false }) ? path : nearestExisting(dirname(path));
}

/** Breadth first, and through links to folders, each of which the caller has checked by then. */
function* linksIn(top: string): Generator<string> {
  const folders = new Map([[realpathSync.native(top), 0]]);
  let count = 0;
  for (const [folder, depth] of folders) {
    if (depth >= ALWAYS_CHECKED_DEPTH && count > MAX_ENTRIES) return;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.name === '.git') continue;
      count++;
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) yield path;
      if (!entry.isDirectory() && !(entry.isSymbolicLink() && statSync(path).isDirectory())) continue;
      const real = realpathSync.native(path);
      if (!folders.has(real)) folders.set(real, depth + 1);
    }
  }
}
