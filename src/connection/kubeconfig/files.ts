import { closeSync, openSync, readSync } from 'node:fs';
import { decodeText, MAX_FILE_BYTES } from '../../support/decode-text.ts';
import { UserError } from '../../support/errors.ts';

const CHUNK_BYTES = 64 * 1024;
const CAUSES: Record<string, string> = {
  ENOENT: 'it does not exist',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
};

/** A PEM text, by the two ways in which a kubeconfig can give it. */
export type PemSource = { file?: string; data?: string };

/** `what` names the file's part, such as `kubeconfig`. */
export function readTextFile(path: string, what: string): string {
  let bytes: Buffer;
  try {
    bytes = readPastLimit(path);
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const problem = `cannot read the ${what} ${path}: ${CAUSES[code] ?? message}`;
    throw new UserError(problem, { nextStep: 'Check the path.', cause: error });
  }
  if (bytes.length <= MAX_FILE_BYTES) return decodeText(bytes, path);
  throw new UserError(`the ${what} ${path} is larger than 32 MiB`, { nextStep: 'Check the path.' });
}

export function isMissingFile(error: unknown): boolean {
  return error instanceof UserError && (error.cause as NodeJS.ErrnoException | undefined)?.code === 'ENOENT';
}

/** `field` is the kubeconfig's name for the file, such as `client-key`. */
export function readPem({ file, data }: PemSource, field: string): string | undefined {
  if (file && data) {
    throw new UserError(`the kubeconfig has both ${field} and ${field}-data`, { nextStep: 'Remove one of them.' });
  }
  if (!file && !data) return undefined;
  const pem = file ? readTextFile(file, field) : Buffer.from(data ?? '', 'base64').toString();
  if (pem.includes('-----BEGIN ')) return pem;
  throw file
    ? new UserError(`the ${field} ${file} is not PEM`, { nextStep: 'Give a file that has a -----BEGIN line.' })
    : new UserError(`${field}-data is not PEM in base64`, { nextStep: 'Get the kubeconfig again, or mend the value.' });
}

/** A pipe, as from `<(...)`, has no size to ask for. */
function readPastLimit(path: string): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const chunks: Buffer[] = [];
    for (let total = 0, length = -1; length !== 0 && total <= MAX_FILE_BYTES; total += length) {
      length = readSync(descriptor, buffer);
      chunks.push(Buffer.from(buffer.subarray(0, length)));
    }
    return Buffer.concat(chunks);
  } finally {
    closeSync(descriptor);
  }
}
