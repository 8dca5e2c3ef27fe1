import { COLON, HASH, NEWLINE, SPACE, isBlank, isSpace, oneOf, type Scanner } from './scanner.ts';

/** A scalar's position. Scanning is separate from decoding, so that limits can be checked in constant memory. */
export type Scalar =
  | { style: 'plain' | 'wrapped' | 'single' | 'double'; start: number; end: number }
  | { style: 'literal' | 'folded'; start: number; end: number; indent: number; chomping: string };

const QUOTE_IT = 'Put the value in quotes.';
const BLOCK_HEADER = /[|>](?:([1-9])([+-])?|([+-])([1-9])?)?[ \t]*(?:#.*)?\n/y;
const cannotStartPlain = oneOf(',[]{}&*!|>%@`');
const isFlowIndicator = oneOf(',[]{}');
const BACKSLASH = 0x5c;
/** Escapes and line breaks, with the white space that a break swallows. */
const IN_DOUBLE_QUOTES = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|\n[ \t\n]*|.)|[ \t\n]{2,}|\n/g;
// prettier-ignore
const ESCAPES: Record<string, string> = {
  0: '\0', a: '\x07', b: '\b', t: '\t', '\t': '\t', n: '\n', v: '\v', f: '\f', r: '\r', e: '\x1b', ' ': ' ',
  '"': '"', "'": "'", '/': '/', '\\': '\\', N: '\x85', _: '\xa0', L: '\u2028', P: '\u2029',
};

/** A plain scalar continues on every line that is indented more than `indent`. */
export function scanPlain(scanner: Scanner, indent: number, inFlow: boolean): Scalar {
  const { text, at: start } = scanner;
  if (cannotStartPlain(scanner.code) || scanner.atIndicator('-')) {
    scanner.fail(`a value cannot start with "${scanner.char}" here`, QUOTE_IT);
  }
  let end = start;
  let lineStart = scanner.lineStart;
  let style: 'plain' | 'wrapped' = 'plain';
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) {
      if (code === NEWLINE) lineStart = at + 1;
      continue;
    }
    if (code === HASH && at > end) break;
    if (code === COLON && isBlank(text.charCodeAt(at + 1))) break;
    if (inFlow && isFlowIndicator(code)) break;
    if (lineStart > end) {
      if (!inFlow && indentation(text, lineStart) <= indent) break;
      style = 'wrapped';
    }
    end = at + 1;
  }
  if (style === 'plain') scanner.at = end;
  else scanner.jumpTo(end);
  return { style, start, end };
}

export function scanQuoted(scanner: Scanner): Scalar {
  const { text } = scanner;
  const style = scanner.char === '"' ? 'double' : 'single';
  const quote = text.charCodeAt(scanner.at);
  const start = scanner.at + 1;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (style === 'double' ? code === BACKSLASH : code === quote && text.charCodeAt(at + 1) === quote) at++;
    else if (code === quote) {
      scanner.jumpTo(at + 1);
      return { style, start, end: at };
    }
  }
  return scanner.fail('a quote is never closed', `Add the closing ${scanner.char}.`);
}

/** Leaves the scanner at the start of the first line that is not part of the block. */
export function scanBlock(scanner: Scanner, parentIndent: number): Scalar {
  const { text } = scanner;
  const style = scanner.char === '|' ? 'literal' : 'folded';
  BLOCK_HEADER.lastIndex = scanner.at;
  const header = BLOCK_HEADER.exec(text);
  if (!header) scanner.fail(`text follows "${scanner.char}" on its line`, 'Start it on the next line, or quote it.');
  const start = BLOCK_HEADER.lastIndex;
  const stated = Number(header[1] ?? header[4] ?? 0);
  const indent = stated ? Math.max(parentIndent, 0) + stated : Math.max(detectIndent(text, start), parentIndent + 1, 1);
  let end = start;
  while (end < text.length) {
    const spaces = indentation(text, end);
    if (spaces < indent && text.charCodeAt(end + spaces) !== NEWLINE) break;
    end = text.indexOf('\n', end + spaces) + 1;
  }
  scanner.at = scanner.lineStart = end;
  return { style, start, end, indent, chomping: header[2] ?? header[3] ?? '' };
}

export function scalarText(scanner: Scanner, scalar: Scalar): string {
  const raw = scanner.text.slice(scalar.start, scalar.end);
  switch (scalar.style) {
    case 'plain':
      return raw;
    case 'wrapped':
      return raw.replace(/[ \t\n]+/g, fold);
    case 'single':
      return raw.replace(/[ \t\n]{2,}|\n/g, fold).replaceAll("''", "'");
    case 'double':
      return raw.replace(IN_DOUBLE_QUOTES, (found, offset: number) =>
        found.startsWith('\\') ? unescape(found, scanner, scalar.start + offset) : fold(found),
      );
    default:
      return blockText(raw, scalar);
  }
}

function indentation(text: string, lineStart: number): number {
  let at = lineStart;
  while (text.charCodeAt(at) === SPACE) at++;
  return at - lineStart;
}

/** The widest indentation up to the first line with text. */
function detectIndent(text: string, start: number): number {
  let widest = 0;
  for (let at = start; ; at++) {
    const spaces = indentation(text, at);
    widest = Math.max(widest, spaces);
    at += spaces;
    if (text.charCodeAt(at) !== NEWLINE) return widest;
  }
}

/** One line break reads as a space, and each further one as a newline. */
function fold(whiteSpace: string): string {
  if (!whiteSpace.includes('\n')) return whiteSpace;
  return furtherBreaks(whiteSpace) || ' ';
}

function furtherBreaks(whiteSpace: string): string {
  return whiteSpace.replace(/[^\n]+/g, '').slice(1);
}

function unescape(escape: string, scanner: Scanner, at: number): string {
  if (escape[1] === '\n') return furtherBreaks(escape);
  const simple = ESCAPES[escape.slice(1)];
  if (simple !== undefined) return simple;
  const code = parseInt(escape.slice(2), 16);
  if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return String.fromCodePoint(code);
  return scanner.fail(`${escape} is not an escape`, 'Double the backslash, or use single quotes.', at);
}

function blockText(raw: string, { style, indent, chomping }: Extract<Scalar, { indent: number }>): string {
  const parts: string[] = [];
  let breaks = 0;
  let lastFolds = false;
  for (const indented of raw.split('\n')) {
    const line = indented.slice(indent);
    if (line !== '') {
      const folds = style === 'folded' && !isSpace(line.charCodeAt(0));
      parts.push(folds && lastFolds ? '\n'.repeat(breaks - 1) || ' ' : '\n'.repeat(breaks), line);
      lastFolds = folds;
      breaks = 0;
    }
    breaks++;
  }
  if (chomping === '+') parts.push('\n'.repeat(breaks - 1));
  else if (chomping === '' && parts.length > 0) parts.push('\n');
  return parts.join('');
}
