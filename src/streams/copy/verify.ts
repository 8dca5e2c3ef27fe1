import { textOf, type RawPath } from '../../code/folder.ts';
import { LineSplitter } from '../../support/line-splitter.ts';
import { checksumsIn } from './checksum.ts';
import type { ReceivedFile } from './extractor.ts';
import type { CopyOptions } from './options.ts';
import type { RemoteShell } from './remote-shell.ts';
import type { RemoteSource } from './remote-source.ts';
import { CHECKSUMS, PREFIX_CHECKSUMS } from './scripts.ts';

/** Arguments travel in the URL. */
const MAX_URL_BYTES_FOR_NAMES = 4000;

/** A received file's name in the folder where tar ran. */
export const remoteName = ({ kind, name }: RemoteSource, path: RawPath): string =>
  `./${kind === 'file' ? name : textOf(path)}`;

/**
 * The checksums of the named files, or with `.` of all. They are read beside the archive and not from it, since
 * busybox's tee copies 1 KiB at a time. That also shows a file that was rewritten while tar read it.
 */
export async function readChecksums(
  { shell, progress }: CopyOptions,
  { folder, tool }: RemoteSource,
  names: string[],
  signal: AbortSignal,
): Promise<Set<string>> {
  const checksums = new Set<string>();
  const attempt = (): Promise<unknown> => {
    const splitter = new LineSplitter();
    const onOutput = (chunk: Buffer): void => checksumsIn(splitter.push(chunk)).forEach((each) => checksums.add(each));
    return shell.run(CHECKSUMS, [folder, tool, ...names], { onOutput }, signal);
  };
  await shell.retry(attempt, signal, () => checksums.size + progress.doneBytes);
  return checksums;
}

/** Those of the files with which the pod's file of that name does not even begin. A log only grows. */
export async function withoutPrefixes(
  shell: RemoteShell,
  source: RemoteSource,
  files: ReadonlyMap<RawPath, ReceivedFile>,
  signal: AbortSignal,
): Promise<RawPath[]> {
  const different: RawPath[] = [];
  for (const paths of inBatches([...files.keys()])) {
    const pairs = paths.flatMap((path) => [String(files.get(path)?.size), remoteName(source, path)]);
    const action = `read ${shell.side.display(source.folder)}`;
    const output = await shell.ask(PREFIX_CHECKSUMS, [source.folder, source.tool, ...pairs], action, signal);
    const checksums = checksumsIn(Buffer.from(output));
    different.push(...paths.filter((path, index) => checksums[index] !== files.get(path)?.checksum));
  }
  return different;
}

export function* inBatches(paths: readonly RawPath[]): Generator<RawPath[]> {
  let batch: RawPath[] = [];
  let bytes = 0;
  for (const path of paths) {
    batch.push(path);
    bytes += encodeURIComponent(textOf(path)).length + '&command=123456789&command=.%2F'.length;
    if (bytes < MAX_URL_BYTES_FOR_NAMES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
