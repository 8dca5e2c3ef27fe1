const RETURN = 0x0d;
const NEWLINE = 0x0a;

/** On bytes, since `replace` over a large file takes ten times its size. */
export function withUnixNewlines(text: string): string {
  return text.includes('\r') ? dropReturns(Buffer.from(text)).toString() : text;
}

/** Rewrites UTF-8 in place. A CRLF that passed through text mode twice is still one line end. */
export function dropReturns(bytes: Buffer): Buffer {
  let length = bytes.indexOf(RETURN);
  if (length < 0) return bytes;
  for (let at = length; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte !== RETURN) bytes[length++] = byte;
    else if (bytes[at + (bytes[at + 1] === RETURN ? 2 : 1)] !== NEWLINE) bytes[length++] = NEWLINE;
  }
  return bytes.subarray(0, length);
}
