import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { decodeText, MAX_FILE_BYTES } from '../support/decode-text.ts';
import { UserError } from '../support/errors.ts';
import type { Host } from '../support/host.ts';
import { dropReturns, withUnixNewlines } from '../support/newlines.ts';
import type { TextFile } from './text-file.ts';

const SMALL_FILE_BYTES = 256 * 1024;
const NEWLINE = 0x0a;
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
    readWithNewline(path === '-' ? host.stdin : createReadStream(path), MAX_FILE_BYTES, host),
  );
  if (bytes) return { name, text: textOf(bytes, name) };
  throw new UserError(`${name} is larger than 32 MiB, which is the limit for a file`, {
    nextStep: 'Check that it is the right file, or split it.',
  });
}

/** Undefined where there is more. A pipe has no size to ask for, and may never end. */
export async function readUpTo(stream: Readable, limit: number, host: InputHost): Promise<Buffer | undefined> {
  return (await readWithNewline(stream, limit, host))?.subarray(0, -1);
}

/** Adds a newline, which a last line may lack and which could later be added only by copying everything. */
async function readWithNewline(stream: Readable, limit: number, { signal }: InputHost): Promise<Buffer | undefined> {
  let bytes = Buffer.alloc(1);
  let size = 0;
  try {
    for await (const chunk of addAbortSignal(signal, stream) as AsyncIterable<Buffer>) {
      const needed = size + chunk.length;
      if (needed > limit) return undefined;
      if (needed >= bytes.length) {
        // Room that is never written to costs no memory, while joining chunks would hold a large file twice.
        const larger = Buffer.allocUnsafe((needed > SMALL_FILE_BYTES ? limit : needed) + 1);
        bytes.copy(larger);
        bytes = larger;
      }
      size += chunk.copy(bytes, size);
    }
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  }
  bytes[size] = NEWLINE;
  return bytes.subarray(0, size + 1);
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

/** Mends the line ends of UTF-8 before decoding it, since each copy of the text can be twice the size of the file. */
function textOf(withNewline: Buffer, name: string): string {
  const bytes = withNewline.subarray(0, -1);
  if (!isUtf8(bytes) || bytes.includes(0)) return withUnixNewlines(decodeText(bytes, name));
  return decodeText(dropReturns(bytes.at(-1) === NEWLINE ? bytes : withNewline), name);
}
