import { realpathSync, statSync } from 'node:fs';
import { splitArchive, type Code } from '../manifest/code.ts';
import type { CodeMark } from '../objects/marks.ts';
import { ignoreError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import { explainFileError } from '../support/read-file.ts';
import { createArchive } from './archive.ts';
import { credentialWarning } from './credentials.ts';
import { Folder, textOf, type CodeHost } from './folder.ts';
import { listFiles, type FileList } from './list-files.ts';

const KEEP_OUT = 'List such files in .gitignore or .kjobignore, and pass secrets with --secret-env.';

/** Lists and packs the folder of `--code`. The run's own `outputs` are left out, or no two runs would have the same code. */
export async function readCode(
  name: string,
  host: CodeHost,
  outputs: readonly string[] = [],
): Promise<{ code: Code; notices: string[] }> {
  const folder = openFolder(name);
  const list = await listFiles(
    folder,
    outputs.flatMap((path) => folder.pathTo(path) ?? []),
    host,
  );
  if (list.entries.length === 0) {
    throw new UserError(`--code "${name}" holds no file that is not ignored`, {
      nextStep: 'Check the path. A line such as !*.py in its .kjobignore adds back what git ignores.',
    });
  }
  const [origin, { bytes, digest, credentials }] = await Promise.all([
    originOf(list, host),
    createArchive(folder, list.entries, host),
  ]);
  const paths = credentials.map((path) => folder.display(path));
  const warnings = paths.length > 0 ? [`${credentialWarning('code', paths)}. ${KEEP_OUT}`] : [];
  const files = list.entries.map(({ path }) => textOf(path));
  return {
    code: { ...splitArchive(bytes), files, mark: { version: 1, digest, ...origin } },
    notices: [...list.notices, ...warnings],
  };
}

function openFolder(name: string): Folder {
  try {
    if (statSync(name).isDirectory()) return new Folder(name, realpathSync.native(name));
  } catch (error) {
    throw explainFileError(error, `--code "${name}"`);
  }
  throw new UserError(`--code "${name}" is not a folder`, {
    nextStep: "Name the project's folder, or send one file with --upload.",
  });
}

async function originOf({ git, nested, hasUntracked }: FileList, host: CodeHost): Promise<Pick<CodeMark, 'commit'>> {
  const id = await git?.head().catch(ignoreError('read the commit', host.signal));
  if (!git || id === undefined) return {};
  let hasLocalChanges = hasUntracked;
  for (const repository of [git, ...nested]) hasLocalChanges ||= await repository.hasChanges();
  return { commit: { id, hasLocalChanges } };
}
