const RETURN = 0x0d;
const NEWLINE = 0x0a;

/** The 1-based number of the line that contains `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = 0; at < offset; at++) if (text.charCodeAt(at) === NEWLINE) line++;
  return line;
}

/**
 * Turns CRLF, CR, and CR CR LF (a CRLF that was converted twice) into LF. It works on bytes because `String.replace`
 * takes ten times the memory of a large file.
 */
export function withUnixNewlines(text: string): string {
  if (!text.includes('\r')) return text;
  const bytes = Buffer.from(text);
  let length = bytes.indexOf(RETURN);
  for (let at = length; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte !== RETURN) bytes[length++] = byte;
    else if (bytes[at + (bytes[at + 1] === RETURN ? 2 : 1)] !== NEWLINE) bytes[length++] = NEWLINE;
  }
  return bytes.toString('utf8', 0, length);
}
