import { createHash } from 'node:crypto';
import { UserError } from '../../support/errors.ts';
import { LineSplitter } from '../../support/line-splitter.ts';
import { checksumToolOf, type ChecksumTool } from './checksum.ts';
import { REMOTE_PATHS, sourceName, type CopySource } from './destination.ts';
import { asArgument } from './location.ts';
import { outputLost } from './remote-errors.ts';
import type { RemoteShell } from './remote-shell.ts';
import { DESCRIBE_SOURCE } from './scripts.ts';

/** A line of `ls -lni` for a regular file. */
const FILE_SIZE = /^ *\d+ -\S+ +\d+ +\d+ +\d+ +(\d+) /gm;

export type RemoteSource = CopySource & {
  /** Where tar runs: the source itself, or the folder of a single file. */
  folder: string;
  tool: ChecksumTool;
  totalBytes: number;
  /** While this stays the same, so do the offsets in the archive. */
  fingerprint: string;
};

export function describeSource(shell: RemoteShell, typed: string, signal: AbortSignal): Promise<RemoteSource> {
  const path = asArgument(typed);
  const action = `read ${shell.side.display(path)}`;
  return shell.retry(async () => {
    const [splitter, listing] = [new LineSplitter(), createHash('sha256')];
    let firstLine: string | undefined;
    let totalBytes = 0;
    const onOutput = (chunk: Buffer): void => {
      listing.update(chunk);
      const lines = splitter.push(chunk).toString('latin1');
      firstLine ||= lines.split('\n', 1)[0];
      for (const [, size] of lines.matchAll(FILE_SIZE)) totalBytes += Number(size);
    };
    shell.check(await shell.run(DESCRIBE_SOURCE, [path], { onOutput }, signal), action);
    if (!firstLine) throw outputLost();
    const [tool, kind] = firstLine.split(' ');
    if (kind !== 'file' && kind !== 'folder') {
      throw new UserError(`cannot ${action}: it is neither a file nor a folder`, {
        nextStep: 'To read a device or a pipe, use kubectl kjob exec with cat.',
      });
    }
    return {
      kind,
      name: sourceName(path, REMOTE_PATHS),
      folder: kind === 'folder' ? path : REMOTE_PATHS.dirname(path),
      tool: checksumToolOf(tool),
      totalBytes,
      fingerprint: listing.digest('hex'),
    };
  }, signal);
}
