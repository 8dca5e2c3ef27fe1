import { isUtf8 } from 'node:buffer';
import { UserError } from './errors.ts';

export const MAX_FILE_BYTES = 32 * 2 ** 20;
const SNIFFED_BYTES = 1024;
const NEXT_STEP = 'Save it as UTF-8 text.';

/** The text of a file saved as UTF-8 or UTF-16, without its byte-order mark. Line ends stay as they are. */
export function decodeText(bytes: Buffer, file: string): string {
  const byteOrder = utf16ByteOrder(bytes);
  const text = byteOrder ? fromUtf16(bytes, byteOrder, file) : fromUtf8(bytes, file);
  const nul = text.indexOf('\0');
  if (nul >= 0) {
    throw new UserError(`${file}, line ${lineAt(text, nul)}: a NUL byte, so this is not text`, { nextStep: NEXT_STEP });
  }
  return text.replace(/^\ufeff+/, '');
}

/** The line, counted from 1, that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = 0; at < offset; at++) if (text.charCodeAt(at) === 0x0a) line++;
  return line;
}

/** Without a mark, UTF-16 shows in the zero half of its ASCII characters. */
function utf16ByteOrder(bytes: Buffer): 'little' | 'big' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'little';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'big';
  const pairs = Math.min(bytes.length, SNIFFED_BYTES) >> 1;
  let lean = 0;
  for (let pair = 0; pair < pairs; pair++) lean += Number(bytes[2 * pair + 1] === 0) - Number(bytes[2 * pair] === 0);
  if (bytes.length % 2 === 1 || Math.abs(lean) * 2 <= pairs) return undefined;
  return lean > 0 ? 'little' : 'big';
}

function fromUtf16(bytes: Buffer, byteOrder: 'little' | 'big', file: string): string {
  if (bytes.length % 2 === 1) {
    throw new UserError(`${file} is UTF-16 that ends in the middle of a character`, { nextStep: NEXT_STEP });
  }
  const text = (byteOrder === 'big' ? Buffer.from(bytes).swap16() : bytes).toString('utf16le');
  const broken = text.search(/\p{Surrogate}/u);
  if (broken < 0) return text;
  throw new UserError(`${file}, line ${lineAt(text, broken)}: not valid UTF-16`, { nextStep: NEXT_STEP });
}

function fromUtf8(bytes: Buffer, file: string): string {
  const text = bytes.toString('utf8');
  if (isUtf8(bytes)) return text;
  throw new UserError(`${file}, line ${lineAt(text, text.indexOf('\ufffd'))}: not valid UTF-8`, {
    nextStep: NEXT_STEP,
  });
}
