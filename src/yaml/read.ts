import { withUnixNewlines } from '../support/newlines.ts';
import { Scanner } from './scanner.ts';
import { YamlFile, type YamlDocument } from './file.ts';
import { parseJsonStream } from './json.ts';
import { LimitChecker, ValueCounter } from './limits.ts';
import { Parser } from './parser.ts';

/** A longer file is first checked against the limits, in a pass that builds no values. */
const CHECK_FIRST_ABOVE = 16 * 1024;
/** Besides what YAML forbids, the three Unicode line breaks, which editors do not show as breaks. */
// eslint-disable-next-line no-control-regex
const FORBIDDEN = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]/;
/** Files joined with `cat` keep their byte-order marks. */
const MARKER = /^\ufeff?(?:---|(\.\.\.)(?=\s)|%YAML 1\.[12](?=\s))[ \t]*(.*)\n\ufeff?/gm;

/** The documents of a YAML 1.1 or JSON file as kubectl reads them, without the empty ones. */
export function parseDocuments(text: string, file: string, values = new ValueCounter()): YamlDocument[] {
  const json = /^\s*[{[]/.test(text) ? parseJsonStream(text, file, values) : undefined;
  if (json) return json;
  const whole = new YamlFile(withNewlines(text), file);
  refuseControlCharacters(new Scanner(whole));
  const checksFirst = text.length > CHECK_FIRST_ABOVE;
  if (checksFirst) {
    const limits = new LimitChecker(values);
    for (const scanner of splitDocuments(whole)) new Parser(scanner, limits, false).document();
  }
  const limits = new LimitChecker(checksFirst ? undefined : values);
  const documents: YamlDocument[] = [];
  for (const scanner of splitDocuments(whole)) {
    const line = scanner.lineOf(scanner.at);
    const value = new Parser(scanner, limits, true).document();
    if (value !== null) documents.push({ value, line });
  }
  return documents;
}

/** A scanner at the first token of each document that has one. */
export function documentScanners(text: string, file: string): Generator<Scanner> {
  const whole = new YamlFile(withNewlines(text), file);
  refuseControlCharacters(new Scanner(whole));
  return splitDocuments(whole);
}

function withNewlines(text: string): string {
  const unix = withUnixNewlines(text);
  return unix.endsWith('\n') ? unix : `${unix}\n`;
}

function refuseControlCharacters(whole: Scanner): void {
  const at = whole.text.search(FORBIDDEN);
  if (at < 0) return;
  const code = whole.text.charCodeAt(at).toString(16).toUpperCase().padStart(4, '0');
  whole.fail(`the invisible character U+${code}`, `Remove it, or write it as \\u${code} in double quotes.`, at);
}

/** Like kubectl, splits at every line that starts with `---` before parsing. Each scanner is at its first token. */
function* splitDocuments(file: YamlFile): Generator<Scanner> {
  const { text } = file;
  const markers = new RegExp(MARKER);
  let hasEnded = false;
  for (let start = 0; start < text.length; start = markers.lastIndex || text.length) {
    const marker = markers.exec(text);
    const scanner = new Scanner(file, start, marker?.index);
    scanner.skipToToken();
    if (!scanner.atEnd) {
      if (hasEnded) scanner.fail('text follows "...", and kubectl would ignore it', 'Put --- before it.');
      yield scanner;
    }
    if (!marker) return;
    if (marker[2] && !marker[2].startsWith('#')) {
      new Scanner(file).fail('text follows a document marker on its line', 'Move it to the next line.', marker.index);
    }
    hasEnded = marker[1] !== undefined;
  }
}
