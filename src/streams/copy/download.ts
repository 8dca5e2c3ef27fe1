import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { textOf, type RawPath } from '../../code/folder.ts';
import { noteIgnored } from '../../support/debug.ts';
import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';
import { leftoverWarnings, STAGING_PREFIX, type Destination } from './destination.ts';
import { Extractor } from './extractor.ts';
import { localDestination, moveIntoPlace } from './local-destination.ts';
import { writing } from './local-errors.ts';
import type { CopyOptions, CopySummary } from './options.ts';
import { receive, SourceChanged } from './receive.ts';
import { describeSource, type RemoteSource } from './remote-source.ts';
import { DamagedArchive } from './tar-reader.ts';

const MAX_STARTS = 3;

/** Collects the copy in a hidden folder, and moves it into place once it is whole and checked. */
export async function download(options: CopyOptions): Promise<CopySummary> {
  const { shell, remotePath, localPath, makesPath, host, warn } = options;
  const from = shell.side.display(remotePath);
  for (let starts = 1; ; starts++) {
    const source = await describeSource(shell, remotePath, host.signal);
    const destination = localDestination(source, localPath, makesPath, host.platform);
    try {
      return await withStagingFolder(destination, options, (staging) => fill(source, staging, destination, options));
    } catch (error) {
      if (!(error instanceof SourceChanged || error instanceof DamagedArchive)) throw error;
      const problem =
        error instanceof SourceChanged
          ? `${from} changed during the copy`
          : `the archive of ${from} is damaged: ${error.message}`;
      if (starts === MAX_STARTS) throw new UserError(problem, { nextStep: 'Nothing was copied. Try again.' });
      warn(`${problem}; starting again`);
    }
  }
}

async function fill(
  source: RemoteSource,
  staging: string,
  { path }: Destination,
  options: CopyOptions,
): Promise<CopySummary> {
  const { progress, host, warn } = options;
  const root = join(staging, 'partial');
  const display = (inner: RawPath): string => (inner === '' ? path : join(path, textOf(inner)));
  const extractor = new Extractor({
    root,
    fileName: source.kind === 'file' ? source.name : undefined,
    tool: source.tool,
    platform: host.platform,
    display,
    onBytes: (count) => progress.add(count),
    warn,
  });
  progress.start(source.totalBytes);
  const leftOut = await receive(source, extractor, options).finally(() => extractor.close());
  extractor.createLinks();
  host.signal.throwIfAborted();
  if (source.kind === 'folder' || leftOut.length === 0) moveIntoPlace(root, path);
  if (leftOut.length > 0) {
    const names = listed(leftOut.map((each) => `"${display(each)}"`));
    const rest = source.kind === 'folder' ? '; the rest was copied' : '';
    throw new UserError(`left out ${names}, which kept changing or never matched its checksum${rest}`, {
      nextStep: 'Copy it once the program has finished writing it.',
    });
  }
  let bytes = 0;
  for (const { size } of extractor.files.values()) bytes += size;
  return { files: extractor.files.size, bytes, destination: path };
}

async function withStagingFolder<T>(
  { path, stagingParent }: Destination,
  { host, warn }: CopyOptions,
  use: (staging: string) => Promise<T>,
): Promise<T> {
  const staging = writing(
    () => path,
    () => {
      fs.mkdirSync(stagingParent, { recursive: true });
      return fs.mkdtempSync(join(stagingParent, STAGING_PREFIX));
    },
  );
  const remove = (): void => fs.rmSync(staging, { recursive: true, force: true });
  const unregister = host.onExit(remove);
  try {
    const siblings = await fs.promises
      .readdir(stagingParent)
      .catch((error) => noteIgnored(`list ${stagingParent}`, error));
    leftoverWarnings(siblings ?? [], basename(staging), (name) => join(stagingParent, name)).forEach(warn);
    return await use(staging);
  } finally {
    unregister();
    remove();
  }
}
