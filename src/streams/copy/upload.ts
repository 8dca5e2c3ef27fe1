import { randomBytes } from 'node:crypto';
import { AbortScope } from '../../support/abort.ts';
import { noteIgnored } from '../../support/debug.ts';
import { checksumToolOf, type ChecksumTool } from './checksum.ts';
import {
  chooseDestination,
  leftoverWarnings,
  REMOTE_PATHS,
  STAGING_PREFIX,
  type Destination,
  type PathKind,
} from './destination.ts';
import type { LocalSource } from './local-source.ts';
import { asArgument } from './location.ts';
import type { CopyOptions, CopySummary } from './options.ts';
import { planParts, STAGED_NAME } from './parts.ts';
import { COMMIT, DESCRIBE_DESTINATION, DISCARD, PREPARE } from './scripts.ts';
import { sendParts } from './send-parts.ts';

const DISCARD_TIMEOUT_MS = 15_000;

/** Collects the copy in a hidden folder in the pod, and moves it into place once every part is checked. */
export async function upload(source: LocalSource, options: CopyOptions): Promise<CopySummary> {
  const { shell, progress, warn } = options;
  const { signal } = options.host;
  const { path, stagingParent, tool } = await remoteDestination(source, options);
  const entries = await source.list(signal);
  const sizes = entries.flatMap((entry) => (entry.kind === 'file' ? entry.size : []));
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  const { archives, ranges } = planParts(entries);

  const name = STAGING_PREFIX + randomBytes(4).toString('hex');
  const inParent = (each: string): string => REMOTE_PATHS.join(stagingParent, each);
  const staging = inParent(name);
  const action = `write ${shell.side.display(path)}`;
  try {
    const siblings = await shell.ask(PREPARE, [stagingParent, name], action, signal);
    leftoverWarnings(siblings.split('\n'), name, (each) => shell.side.display(inParent(each))).forEach(warn);
    progress.start(bytes);
    await sendParts(archives, source, { staging, tool, action }, options);
    await sendParts(ranges, source, { staging, tool, action }, options);
    let attempts = 0;
    await shell.retry(async () => {
      const isRetry = attempts++ > 0 ? 'retry' : '';
      shell.check(await shell.run(COMMIT, [staging, STAGED_NAME, path, isRetry], {}, signal), action);
    }, signal);
  } catch (error) {
    await discard(staging, options);
    throw error;
  }
  return { files: sizes.length, bytes, destination: shell.side.display(path) };
}

async function remoteDestination(
  source: LocalSource,
  { shell, remotePath, makesPath, host }: CopyOptions,
): Promise<Destination & { tool: ChecksumTool }> {
  const typed = asArgument(remotePath);
  const display = (path: string): string => shell.side.display(path);
  const args = [typed, REMOTE_PATHS.join(typed, source.name ?? ''), REMOTE_PATHS.dirname(typed)];
  const output = await shell.ask(DESCRIBE_DESTINATION, args, `write ${display(typed)}`, host.signal);
  const [, firstLine = '', linkTarget] = /^(.*)\n(?:([^]+)\n)?$/.exec(output) ?? [];
  const [tool, ...kinds] = firstLine.split(' ');
  const [kind = 'other', inside = 'other', parent = 'other'] = kinds as PathKind[];
  const facts = { path: linkTarget ?? typed, kind, inside, parent };
  return {
    ...chooseDestination(source, facts, { syntax: REMOTE_PATHS, makesPath, display }),
    tool: checksumToolOf(tool),
  };
}

/** It runs after an interrupt too, so it has a signal of its own. */
async function discard(staging: string, { shell, host, warn }: CopyOptions): Promise<void> {
  const timeout = new AbortScope();
  const cancel = host.clock.setTimer(DISCARD_TIMEOUT_MS, () => timeout.abort(new Error('no answer')));
  try {
    shell.check(await shell.run(DISCARD, [staging], {}, timeout.signal), 'remove it');
  } catch (error) {
    noteIgnored(`remove ${staging}`, error);
    warn(`the incomplete copy may be left in ${shell.side.display(staging)}`);
  } finally {
    cancel();
  }
}
