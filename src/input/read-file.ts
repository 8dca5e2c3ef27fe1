import { createReadStream } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { decodeText } from '../support/decode-text.ts';
import { UserError } from '../support/errors.ts';
import type { Host } from '../support/host.ts';
import type { TextFile } from './text-file.ts';

const MAX_FILE_BYTES = 32 * 1024 * 1024;
const FILE_PROBLEMS: Record<string, [problem: string, nextStep: string]> = {
  ENOENT: ['does not exist', 'Check the path.'],
  ENOTDIR: ['does not exist', 'Check the path.'],
  EACCES: ['may not be read', 'Check its permissions.'],
  EISDIR: ['is a folder', 'Name a file in it.'],
  ELOOP: ['is a loop of symbolic links', 'Mend or remove the link.'],
};

export type InputHost = Pick<Host, 'stdin' | 'signal' | 'env' | 'platform'>;

/** A file, a pipe, or stdin for `-`. */
export async function readTextFile(path: string, host: InputHost): Promise<TextFile> {
  const name = path === '-' ? 'stdin' : path;
  const bytes = await naming(name, () =>
    readUpTo(path === '-' ? host.stdin : createReadStream(path), MAX_FILE_BYTES, host),
  );
  if (bytes) return { name, text: decodeText(bytes, name) };
  throw new UserError(`${name} is larger than 32 MiB, which is the limit for a file`, {
    nextStep: 'Check that it is the right file, or split it.',
  });
}

/** Undefined where there is more. A pipe has no size to ask for, and may never end. */
export async function readUpTo(stream: Readable, limit: number, { signal }: InputHost): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of addAbortSignal(signal, stream) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > limit) return undefined;
      chunks.push(chunk);
    }
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  }
  return Buffer.concat(chunks);
}

/** Turns a failure of the file system into an error that names the path. */
export async function naming<T>(path: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (typeof code !== 'string') throw cause;
    const [problem, nextStep] = FILE_PROBLEMS[code] ?? [`cannot be read (${code})`, 'Check the path.'];
    throw new UserError(`"${path}" ${problem}`, { nextStep, cause });
  }
}
