import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { bytesOf, rawPathOf, textOf, type RawPath } from '../../code/folder.ts';
import { explainFileError } from '../../support/read-file.ts';
import {
  cannotReplace,
  chooseDestination,
  LOCAL_PATHS,
  type CopySource,
  type Destination,
  type PathKind,
} from './destination.ts';
import { entryPath } from './entry-path.ts';
import { writing } from './local-errors.ts';

/** A link that the user typed is followed. One that merely lies in the destination may be from an earlier download. */
export function localDestination(
  source: CopySource,
  typed: string,
  makesPath: boolean,
  platform: NodeJS.Platform,
): Destination {
  const kind = kindAt(typed, fs.statSync);
  const path = kind === 'file' && fs.lstatSync(typed).isSymbolicLink() ? fs.realpathSync(typed) : typed;
  const inside = kind === 'folder' ? kindAt(join(path, source.name ?? ''), fs.lstatSync) : 'missing';
  const isReplaceable = inside === 'other' && source.kind === 'file';
  const facts = { path, kind, inside: isReplaceable ? 'file' : inside, parent: kindAt(dirname(path), fs.statSync) };
  const display = (each: string): string => `"${each}"`;
  const destination = chooseDestination(source, facts, { syntax: LOCAL_PATHS, makesPath, display });
  if (source.name && destination.path === join(path, source.name)) entryPath(rawPathOf(source.name), platform);
  return destination;
}

/** Refuses a destination that suits no source, before a helper Job is started for it. */
export function checkLocalDestination(typed: string, makesPath: boolean, platform: NodeJS.Platform): void {
  if (kindAt(typed, fs.statSync) === 'missing')
    localDestination({ kind: 'folder', name: undefined }, typed, makesPath, platform);
}

/** Renames `from` to `to`, or merges it into the folder there. A conflict is found before anything has moved. */
export function moveIntoPlace(from: string, to: string): void {
  const isMerge = kindAt(from, fs.lstatSync) === 'folder' && kindAt(to, fs.statSync) === 'folder';
  const top = [rawPathOf(from), rawPathOf(to)] as const;
  for (const [source, destination] of isMerge ? [...movesFor(...top)] : [top]) {
    writing(
      () => textOf(destination),
      () => fs.renameSync(bytesOf(source), bytesOf(destination)),
    );
  }
}

/** It never descends through a link. A rename replaces a link, and leaves what that leads to. */
function* movesFor(from: RawPath, to: RawPath): Generator<readonly [RawPath, RawPath]> {
  for (const name of fs.readdirSync(bytesOf(from), 'latin1')) {
    const [source, destination] = [`${from}/${name}`, `${to}/${name}`];
    const isFolder = fs.lstatSync(bytesOf(source)).isDirectory();
    const existing = kindAt(bytesOf(destination), fs.lstatSync);
    if (isFolder && existing === 'folder') yield* movesFor(source, destination);
    else if (existing === 'missing' || (!isFolder && existing !== 'folder')) yield [source, destination];
    else throw cannotReplace(`"${textOf(destination)}"`, existing, isFolder ? 'folder' : 'file');
  }
}

export function kindAt(path: string | Buffer, stat: (path: string | Buffer) => fs.Stats): PathKind {
  try {
    const stats = stat(path);
    return stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'other';
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return 'missing';
    throw explainFileError(error, `"${path.toString()}"`);
  }
}
