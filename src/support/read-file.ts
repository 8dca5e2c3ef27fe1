import { closeSync, openSync, readSync } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { UserError } from './errors.ts';

export const MAX_FILE_BYTES = 32 * 2 ** 20;
const CHUNK_BYTES = 64 * 1024;
const SMALL_FILE_BYTES = 256 * 1024;
const CHECK_THE_PATH = 'Check the path.';
const FILE_PROBLEMS: Record<string, [problem: string, nextStep: string]> = {
  ENOENT: ['it does not exist', CHECK_THE_PATH],
  ENOTDIR: ['it does not exist', CHECK_THE_PATH],
  EACCES: ['permission is denied', 'Check its permissions.'],
  EISDIR: ['it is a folder', 'Name a file in it.'],
  ELOOP: ['it is a loop of symbolic links', 'Fix or remove the link.'],
};

/** Undefined if the stream has more than `maxBytes`. */
export async function readCapped(stream: Readable, maxBytes: number, signal: AbortSignal): Promise<Buffer | undefined> {
  const buffer = new CappedBuffer(maxBytes);
  try {
    for await (const chunk of addAbortSignal(signal, stream)) if (!buffer.append(chunk as Buffer)) return undefined;
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  }
  return buffer.bytes;
}

/** The same for a path. It blocks, so it cannot be aborted. */
export function readCappedSync(path: string, maxBytes: number): Buffer | undefined {
  const buffer = new CappedBuffer(maxBytes);
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    for (let length; (length = readSync(descriptor, chunk)) > 0;) {
      if (!buffer.append(chunk.subarray(0, length))) return undefined;
    }
  } finally {
    closeSync(descriptor);
  }
  return buffer.bytes;
}

/** A file system error as a `UserError`; any other error as it is. `file` reads like `the kubeconfig PATH`. */
export function explainFileError(cause: unknown, file: string): unknown {
  const { code, message } = cause as NodeJS.ErrnoException;
  if (typeof code !== 'string') return cause;
  const [problem, nextStep] = FILE_PROBLEMS[code] ?? [message, CHECK_THE_PATH];
  return new UserError(`cannot read ${file}: ${problem}`, { nextStep, cause });
}

export function fileTooLarge(file: string): UserError {
  return new UserError(`${file} is larger than 32 MiB, which is the limit for a file`, {
    nextStep: 'Check that it is the right file, or split it.',
  });
}

/** Enforces the limit while reading, because a pipe has no size and may never end. */
class CappedBuffer {
  readonly #maxBytes: number;
  #storage = Buffer.alloc(0);
  #length = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  get bytes(): Buffer {
    return this.#storage.subarray(0, this.#length);
  }

  /** False if the chunk would exceed the limit. */
  append(chunk: Buffer): boolean {
    const needed = this.#length + chunk.length;
    if (needed > this.#maxBytes) return false;
    if (needed > this.#storage.length) {
      // Pages that are never written cost no memory, while `Buffer.concat` would hold a large file twice.
      const larger = Buffer.allocUnsafe(needed > SMALL_FILE_BYTES ? this.#maxBytes : needed);
      this.bytes.copy(larger);
      this.#storage = larger;
    }
    this.#length += chunk.copy(this.#storage, this.#length);
    return true;
  }
}
