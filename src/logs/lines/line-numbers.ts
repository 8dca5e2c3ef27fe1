import { NEWLINE } from '../../support/log-lines.ts';

/**
 * Puts its number before each line of a log that has no timestamps, written as that many nanoseconds after the start of
 * 1970. The cursor can then resume it like any other: by its length in lines, and the checksum of the last one.
 */
export async function* withLineNumbers(chunks: AsyncIterable<Buffer>, linesToSkip: number): AsyncGenerator<Buffer> {
  let number = 0;
  let isMidLine = false;
  for await (const chunk of chunks) {
    let text = '';
    for (let start = 0, end; start < chunk.length; start = end) {
      end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      if (number >= linesToSkip) text += (isMidLine ? '' : timestampOf(number)) + chunk.toString('latin1', start, end);
      isMidLine = chunk[end - 1] !== NEWLINE;
      if (!isMidLine) number++;
    }
    yield Buffer.from(text, 'latin1');
  }
}

/** A last line without a newline counts too. */
export async function countLines(chunks: AsyncIterable<Buffer>): Promise<number> {
  let count = 0;
  let isMidLine = false;
  for await (const chunk of chunks) {
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) count++;
    if (chunk.length > 0) isMidLine = chunk.at(-1) !== NEWLINE;
  }
  return isMidLine ? count + 1 : count;
}

function timestampOf(number: number): string {
  const digits = String(number).padStart(11, '0');
  return `1970-01-01T00:00:${digits.slice(0, 2)}.${digits.slice(2)}Z `;
}
