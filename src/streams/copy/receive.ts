import { PassThrough } from 'node:stream';
import type { RawPath } from '../../code/folder.ts';
import { AbortScope } from '../../support/abort.ts';
import { ConnectionBroken } from '../errors.ts';
import type { Extractor } from './extractor.ts';
import type { CopyOptions } from './options.ts';
import { remoteError, tarErrors } from './remote-errors.ts';
import { describeSource, type RemoteSource } from './remote-source.ts';
import { FAILED, SEND } from './scripts.ts';
import { TarReader } from './tar-reader.ts';
import { inBatches, readChecksums, remoteName, withoutPrefixes } from './verify.ts';

/** How often a file that was rewritten during the copy is fetched again. */
const MAX_REFETCHES = 2;

/** The offsets in the archive have moved, or tar gave up on a file that shrank. */
export class SourceChanged extends Error {
  override readonly name = 'SourceChanged';
}

/** Fills the extractor with files that match the pod's. Resolves to the paths of those that never did, now removed. */
export async function receive(source: RemoteSource, extractor: Extractor, options: CopyOptions): Promise<RawPath[]> {
  let different = await fetchAndVerify(source, undefined, extractor, options);
  for (let round = 0; ; round++) {
    for (const path of different) extractor.remove(path);
    if (different.length === 0 || round === MAX_REFETCHES) return different;
    const again: RawPath[] = [];
    for (const paths of inBatches(different)) again.push(...(await fetchAndVerify(source, paths, extractor, options)));
    different = again;
  }
}

/** Without `paths`, the whole source. Resolves to the paths that differ from the pod's, or did not come. */
async function fetchAndVerify(
  source: RemoteSource,
  paths: RawPath[] | undefined,
  extractor: Extractor,
  options: CopyOptions,
): Promise<RawPath[]> {
  const { shell, host } = options;
  const wanted = paths ?? (source.kind === 'file' ? [''] : undefined);
  const names = wanted?.map((path) => remoteName(source, path)) ?? ['.'];
  const scope = new AbortScope(host.signal);
  const [checksums] = await Promise.all([
    readChecksums(options, source, names, scope.signal),
    // The source itself may be a link, such as "latest".
    readArchive(source, source.kind === 'file' ? ['-h', ...names] : names, extractor, options, scope.signal),
  ]).finally(() => scope.close());

  const { files } = extractor;
  const unmatched = new Map(
    (wanted ?? [...files.keys()]).flatMap((path) => {
      const file = files.get(path);
      return file && !checksums.has(file.checksum) ? [[path, file] as const] : [];
    }),
  );
  const missing = wanted?.filter((path) => !files.has(path)) ?? [];
  const different = new Set(await withoutPrefixes(shell, source, unmatched, host.signal));
  // With no checksums at all, the image has no find.
  for (const path of checksums.size > 0 ? unmatched.keys() : []) {
    if (different.has(path)) continue;
    options.warn(`${shell.side.display(`${source.folder}/${remoteName(source, path)}`)} is still being written`);
  }
  return [...missing, ...different];
}

/** After a break, tar starts again, and the pod drops what has already arrived. */
async function readArchive(
  source: RemoteSource,
  tarArgs: string[],
  extractor: Extractor,
  { shell, remotePath }: CopyOptions,
  signal: AbortSignal,
): Promise<void> {
  const reader = new TarReader((entry) => extractor.add(entry));
  const action = `read ${shell.side.display(remotePath)}`;
  const attempt = async (): Promise<void> => {
    const { offset } = reader;
    if (offset > 0 && (await describeSource(shell, remotePath, signal)).fingerprint !== source.fingerprint) {
      throw new SourceChanged();
    }
    const stdin = new PassThrough();
    if (reader.hasEnded) stdin.write('\n');
    const onOutput = (chunk: Buffer): void => {
      if (reader.hasEnded) return;
      reader.write(chunk);
      if (reader.hasEnded) stdin.write('\n');
    };
    const result = await shell.run(SEND, [source.folder, String(offset), ...tarArgs], { stdin, onOutput }, signal);
    if (!reader.hasEnded && /short read/.test(result.stderr)) throw new SourceChanged();
    const errors = tarErrors(result.stderr);
    const hasFailed = result.code !== 0 || result.stderr.includes(FAILED);
    if (hasFailed && errors.length > 0) throw remoteError(errors.join('\n'), action, shell.side);
    // A single file that was deleted leaves no archive.
    if (!result.stderr || reader.offset === 0) shell.check(result, action);
    if (!reader.hasEnded) throw new ConnectionBroken('the end of the archive did not arrive');
  };
  await shell.retry(attempt, signal, () => reader.offset);
}
