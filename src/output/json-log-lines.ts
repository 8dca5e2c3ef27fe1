import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { toJson } from '../support/json.ts';
import { forEachLine, NEWLINE, type LineRest, type LogLines } from '../support/log-lines.ts';

/** One `log` event for each line. `common` has the fields that they share. A long line's event comes in pieces. */
export function jsonLogLines(common: object, lines: LogLines): string | Iterable<string> {
  const { bytes, rest } = lines;
  let text = '';
  let pieces: Iterable<string> | undefined;
  forEachLine(lines, (start, textStart, end) => {
    const time = textStart > start ? { time: bytes.toString('latin1', start, textStart - 1) } : {};
    if (rest) return void (pieces = longLineEvent({ ...common, ...time }, bytes.subarray(textStart), rest));
    const hasNewline = bytes[end - 1] === NEWLINE;
    const line = bytes.subarray(textStart, hasNewline ? end - 1 : end);
    const content = isUtf8(line) ? { line: line.toString() } : { lineBase64: line.toString('base64') };
    text += toJson({ ...common, ...time, ...content, partial: hasNewline ? undefined : true });
  });
  return pieces ?? text;
}

function* longLineEvent(fields: object, head: Buffer, rest: LineRest): Generator<string> {
  function* text(): Generator<Buffer> {
    yield head;
    for (const chunk of rest.chunks()) yield chunk.at(-1) === NEWLINE ? chunk.subarray(0, -1) : chunk;
  }
  const isText = isAllUtf8(text());
  // The decoder holds back a character, or a base64 group, that a chunk's end has cut.
  const decoder = new StringDecoder(isText ? 'utf8' : 'base64');
  yield `${toJson(fields).slice(0, -2)},"${isText ? 'line' : 'lineBase64'}":"`;
  for (const chunk of text()) yield toJson(decoder.write(chunk)).slice(1, -2);
  yield `${decoder.end()}"${rest.hasNewline ? '' : ',"partial":true'}}\n`;
}

function isAllUtf8(chunks: Iterable<Buffer>): boolean {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for (const chunk of chunks) decoder.decode(chunk, { stream: true });
    decoder.decode();
    return true;
  } catch (error) {
    if (error instanceof TypeError) return false;
    throw error;
  }
}
