import { createReadStream } from 'node:fs';
import { decodeText } from '../support/decode-text.ts';
import type { Host } from '../support/host.ts';
import { withUnixNewlines } from '../support/newlines.ts';
import { explainFileError, fileTooLarge, MAX_FILE_BYTES, readCapped } from '../support/read-file.ts';
import type { TextFile } from './text-file.ts';

export type InputHost = Pick<Host, 'stdin' | 'signal' | 'env' | 'platform'>;

/** Reads a file or a named pipe, or stdin for `-`. */
export async function readTextFile(path: string, { stdin, signal }: InputHost): Promise<TextFile> {
  const name = path === '-' ? 'stdin' : path;
  const bytes = await withFileErrors(name, () =>
    readCapped(path === '-' ? stdin : createReadStream(path), MAX_FILE_BYTES, signal),
  );
  if (!bytes) throw fileTooLarge(name);
  return { name, text: withUnixNewlines(decodeText(bytes, name)) };
}

/** Rethrows a file system error as a `UserError` that names the path. */
export async function withFileErrors<T>(path: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw explainFileError(error, `"${path}"`);
  }
}
