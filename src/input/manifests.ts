import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { MAX_JOBS } from '../manifest/plan.ts';
import { tooManyJobs, type ManifestDocument } from '../manifest/sources/documents.ts';
import { UserError } from '../support/errors.ts';
import { ValueCounter } from '../yaml/limits.ts';
import { parseDocuments } from '../yaml/read.ts';
import { withFileErrors, readTextFile, type InputHost } from './read-file.ts';
import type { TextFile } from './text-file.ts';

/**
 * Matches `kind: Job` of a document or List item, in YAML or JSON. The lookahead excludes owner references (a name
 * follows) and `kubectl apply`'s last-applied-configuration (annotations follow).
 */
const JOB_KIND =
  /kind(?<=(?:^[ -]*|[{,]\s*)["']?kind)["']?: *["']?Job(?=["'\s,}])(?!["'\s,]*name\b|","metadata":\{"annotations")/gm;

/** The documents of files, folders and stdin, in the order given. */
export async function readManifests(paths: readonly string[], host: InputHost): Promise<ManifestDocument[]> {
  const files: TextFile[] = [];
  let jobCount = 0;
  for (const path of paths) {
    for (const filePath of await manifestPaths(path)) {
      const file = await readTextFile(filePath, host);
      // Parsing MAX_JOBS Jobs takes seconds, so refuse early when a text search already finds more.
      const kinds = file.text.matchAll(JOB_KIND);
      while (!kinds.next().done) if (++jobCount > MAX_JOBS) throw tooManyJobs();
      files.push(file);
    }
  }
  const values = new ValueCounter();
  return files.flatMap(({ name, text }) =>
    parseDocuments(text, name, values).map(({ value, line }) => ({ value, origin: `${name}, line ${line}` })),
  );
}

/** As in kubectl, a folder means the manifests directly in it. */
export async function manifestPaths(path: string): Promise<string[]> {
  if (/^https?:\/\//.test(path)) {
    throw new UserError(`-f "${path}" is a URL, and kjob reads local files only`, {
      nextStep: 'Download it, or pipe it into -f -.',
    });
  }
  if (path === '-' || !(await withFileErrors(path, () => stat(path))).isDirectory()) return [path];
  const entries = await withFileErrors(path, () => readdir(path, { withFileTypes: true }));
  const names = entries
    .filter((entry) => !entry.isDirectory() && /\.(json|ya?ml)$/.test(entry.name))
    .map(({ name }) => name);
  if (names.length > 0) return names.sort().map((name) => join(path, name));
  throw new UserError(`the folder "${path}" holds no .yaml, .yml or .json file`, {
    nextStep: 'Folders within it are not read: name each with its own -f.',
  });
}
