import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import type { UploadFile } from '../manifest/edits/uploads.ts';
import { listed } from '../support/text.ts';
import { credentialWarning, looksLikeCredential } from './credentials.ts';
import { Folder, rawPathOf, type CodeHost } from './folder.ts';
import { ignoredAmong } from './git-rules.ts';

/** For the files of one `--upload`, which sends them all the same. */
export async function uploadWarnings(
  { local, isFolder, files }: { local: string; isFolder: boolean; files: readonly UploadFile[] },
  host: CodeHost,
): Promise<string[]> {
  const name = isFolder ? local : dirname(local);
  const folder = new Folder(name, realpathSync.native(name));
  const paths = files.map(({ path }) => rawPathOf(path));
  const ignored = (await ignoredAmong(folder, paths, host)).map((path) => folder.display(path));
  const credentials = files
    .map(({ path, bytes }) => ({ path: folder.display(rawPathOf(path)), bytes }))
    .filter(({ path, bytes }) => bytes.length > 0 && looksLikeCredential(path, bytes))
    .map(({ path }) => path);
  const useCode = 'To send a project without its ignored files, use --code.';
  return [
    ...(ignored.length > 0 ? [`warning: --upload sends ${listed(ignored)}, which git ignores. ${useCode}`] : []),
    ...(credentials.length > 0
      ? [
          `${credentialWarning('upload', credentials)}. Pass secrets with --secret-env.${ignored.length > 0 ? '' : ` ${useCode}`}`,
        ]
      : []),
  ];
}
