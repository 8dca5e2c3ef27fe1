import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { UserError } from './errors.ts';
import { lineAt } from './newlines.ts';

/** Decodes UTF-8, or UTF-16 that has a byte-order mark, and drops the mark. `file` is the name to show in errors. */
export function decodeText(bytes: Buffer, file: string): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  let text: string;
  try {
    // The library's `legacyHookDecode` does the same, but always replaces invalid bytes.
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw notText(new TextDecoder(encoding).decode(bytes), encoding, file);
  }
  if (text.includes('\0')) throw notText(text, encoding, file);
  // A file that was converted twice starts with two marks.
  return text.replace(/^\ufeff+/, '');
}

/** In `text`, U+FFFD has replaced each invalid byte sequence. */
function notText(text: string, encoding: string, file: string): UserError {
  const [character, problem] = text.includes('\0')
    ? ['\0', 'a NUL byte, so this is either not text or UTF-16 without a byte-order mark']
    : ['\ufffd', `not valid ${encoding.toUpperCase()}`];
  return new UserError(`${file}, line ${lineAt(text, text.indexOf(character))}: ${problem}`, {
    nextStep: 'Save it as UTF-8 text.',
  });
}
