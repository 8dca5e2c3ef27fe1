import { decodeText } from '../../support/decode-text.ts';
import { UserError } from '../../support/errors.ts';
import { explainFileError, fileTooLarge, MAX_FILE_BYTES, readCappedSync } from '../../support/read-file.ts';

/** A kubeconfig gives PEM either as a path, or inline as base64. */
export type PemSource = { file?: string; data?: string };

/** `what` describes the file in errors, such as `kubeconfig`. */
export function readTextFile(path: string, what: string): string {
  let bytes: Buffer | undefined;
  try {
    bytes = readCappedSync(path, MAX_FILE_BYTES);
  } catch (error) {
    throw explainFileError(error, `the ${what} ${path}`);
  }
  if (!bytes) throw fileTooLarge(`the ${what} ${path}`);
  return decodeText(bytes, path);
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
    : new UserError(`${field}-data is not PEM in base64`, { nextStep: 'Get the kubeconfig again, or fix the value.' });
}
