import { Scanner, SPACE } from './scanner.ts';
import { YamlFile, type YamlDocument } from './file.ts';
import { MAX_DEPTH, refuseDepth, refuseLongNumber, type ValueCounter } from './limits.ts';
import { isExact } from './resolve.ts';

type JsonRange = { start: number; end: number; line: number };

const STRING_OR_LONG_INTEGER = /"|(?<![\d.eE+-])-?\d{16,19}(?![\d.eE])/g;

/** Parses concatenated JSON values. Undefined if the text is not JSON, such as flow-style YAML. */
export function parseJsonStream(text: string, file: string, values: ValueCounter): YamlDocument[] | undefined {
  const scanner = new Scanner(new YamlFile(text, file));
  // The first pass keeps nothing, so that a file which is nested too deep costs no memory.
  if (!findValues(scanner, () => {})) return undefined;
  const ranges: JsonRange[] = [];
  findValues(scanner, (range) => ranges.push(range), values);
  const documents: YamlDocument[] = [];
  for (const { start, end, line } of ranges) {
    try {
      documents.push({ value: JSON.parse(text.slice(start, end)), line });
    } catch (error) {
      if (ranges.length === 1) return undefined;
      // The message of `JSON.parse` quotes the text, which may contain a secret.
      const offset = Number(/at position (\d+)/.exec(String(error))?.[1] ?? 0);
      scanner.fail('not valid JSON', 'Check its commas, quotes and brackets.', start + offset);
    }
  }
  refuseLongNumbers(scanner);
  return documents;
}

/** Visits each outermost pair of brackets. False if other text is between them, or YAML's `'` or `#` is inside. */
function findValues(scanner: Scanner, visit: (range: JsonRange) => void, values?: ValueCounter): boolean {
  const { text } = scanner;
  let start = 0;
  let startLine = 1;
  let depth = 0;
  let line = 1;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    // Each value follows an opening bracket or a comma.
    if (char === '{' || char === '[' || char === ',') values?.add(scanner, at);
    if (char === '{' || char === '[') {
      if (depth === 0) {
        start = at;
        startLine = line;
      }
      if (++depth > MAX_DEPTH) refuseDepth(scanner, at);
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

function refuseLongNumbers(scanner: Scanner): void {
  const pattern = new RegExp(STRING_OR_LONG_INTEGER);
  for (let found; (found = pattern.exec(scanner.text));) {
    if (found[0] === '"') pattern.lastIndex = closingQuote(scanner.text, found.index) + 1;
    else if (!isExact(BigInt(found[0]))) refuseLongNumber(scanner, found.index);
  }
}
