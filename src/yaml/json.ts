import { Cursor, SPACE } from './cursor.ts';
import { YamlFile } from './file.ts';
import { MAX_DEPTH, refuseDepth, refuseLongNumber } from './limits.ts';
import type { Document } from './read.ts';
import { isExact } from './resolve.ts';

type Span = { start: number; end: number; line: number };

const STRING_OR_LONG_INTEGER = /"|(?<![\d.eE+-])-?\d{16,19}(?![\d.eE])/g;

/** JSON values one after another. Undefined where the text is something else, such as YAML in brackets. */
export function parseJsonStream(text: string, file: string): Document[] | undefined {
  const cursor = new Cursor(new YamlFile(text, file));
  // The first pass keeps nothing, so that a file which is nested too deep costs no memory.
  if (!findValues(cursor, () => {})) return undefined;
  const spans: Span[] = [];
  findValues(cursor, (span) => spans.push(span));
  const documents: Document[] = [];
  for (const { start, end, line } of spans) {
    try {
      documents.push({ value: JSON.parse(text.slice(start, end)), line });
    } catch (error) {
      if (spans.length === 1) return undefined;
      // The parser's own words quote the text, which may hold a secret.
      const offset = Number(/at position (\d+)/.exec(String(error))?.[1] ?? 0);
      cursor.fail('not valid JSON', 'Check its commas, quotes and brackets.', start + offset);
    }
  }
  refuseLongNumbers(cursor);
  return documents;
}

/** Visits each outermost pair of brackets. False where something else stands between them, or YAML's signs in them. */
function findValues(cursor: Cursor, visit: (span: Span) => void): boolean {
  const { text } = cursor;
  let start = 0;
  let startLine = 1;
  let depth = 0;
  let line = 1;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '{' || char === '[') {
      if (depth === 0) {
        start = at;
        startLine = line;
      }
      if (++depth > MAX_DEPTH) refuseDepth(cursor, at);
    } else if (text.charCodeAt(at) <= SPACE) {
      if (char === '\n') line++;
    } else if (depth === 0 || char === "'" || char === '#') return false;
    else if (char === '"') at = closingQuote(text, at);
    else if ((char === '}' || char === ']') && --depth === 0) visit({ start, end: at + 1, line: startLine });
  }
  if (depth > 0) visit({ start, end: text.length, line: startLine });
  return true;
}

function closingQuote(text: string, opening: number): number {
  let at = opening + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}

function refuseLongNumbers(cursor: Cursor): void {
  const pattern = new RegExp(STRING_OR_LONG_INTEGER);
  for (let found; (found = pattern.exec(cursor.text));) {
    if (found[0] === '"') pattern.lastIndex = closingQuote(cursor.text, found.index) + 1;
    else if (!isExact(BigInt(found[0]))) refuseLongNumber(cursor, found.index);
  }
}
