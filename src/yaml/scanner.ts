import { UserError } from '../support/errors.ts';
import type { YamlFile } from './file.ts';

const TAB = 0x09;
export const NEWLINE = 0x0a;
export const SPACE = 0x20;
export const HASH = 0x23;
export const COLON = 0x3a;
/** A no-break space where YAML needs a plain one. Text pasted from a web page often has them. */
const NO_BREAK_SPACE = /(?<=^|[\n :-])\xa0/;

/** A position in one document, whose lines all end in `\n`. */
export class Scanner {
  readonly text: string;
  readonly #file: YamlFile;
  readonly #offset: number;
  at = 0;
  lineStart = 0;
  /** The offset of the current line's first token, if known. */
  #firstTokenAt = -1;

  constructor(file: YamlFile, start = 0, end = file.text.length) {
    this.text = file.text.slice(start, end);
    this.#file = file;
    this.#offset = start;
  }

  get char(): string {
    return this.text.charAt(this.at);
  }

  get code(): number {
    return this.text.charCodeAt(this.at);
  }

  get atEnd(): boolean {
    return this.at >= this.text.length;
  }

  /** -1 at the end of the text, so that every open block closes. */
  get column(): number {
    return this.atEnd ? -1 : this.at - this.lineStart;
  }

  get startsLine(): boolean {
    return this.at === this.#firstTokenAt || this.atEnd;
  }

  /** `-`, `?` and `:` are indicators only before white space. */
  atIndicator(indicator: '-' | '?' | ':'): boolean {
    return this.char === indicator && isBlank(this.text.charCodeAt(this.at + 1));
  }

  skipSpaces(): void {
    while (isSpace(this.text.charCodeAt(this.at))) this.at++;
  }

  /** Moves to the next token, past comments and line ends. Inside brackets, indentation means nothing. */
  skipToToken(inFlow = false): void {
    const { text } = this;
    let { at } = this;
    let isNewLine = at === this.lineStart;
    let tabAt = -1;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === NEWLINE) {
        this.lineStart = at + 1;
        isNewLine = true;
        tabAt = -1;
      } else if (code === HASH) at = text.indexOf('\n', at) - 1;
      else if (code === TAB) tabAt = at;
      else if (code !== SPACE) break;
    }
    this.at = at;
    if (!isNewLine) return;
    this.#firstTokenAt = at;
    if (tabAt >= 0 && !inFlow) this.fail('a tab is used to indent', 'Indent with spaces.');
  }

  /** Moves to the end of a scalar, which may span lines. */
  jumpTo(at: number): void {
    for (let back = at - 1; back >= this.at; back--) {
      if (this.text.charCodeAt(back) !== NEWLINE) continue;
      this.lineStart = back + 1;
      break;
    }
    this.at = at;
  }

  lineOf(at: number): number {
    return this.#file.lineOf(this.#offset + Math.min(at, this.text.length - 1));
  }

  fail(problem: string, nextStep: string, at = this.at): never {
    const pasted = this.text.search(NO_BREAK_SPACE);
    const hint =
      pasted < 0 ? '' : ` Line ${this.lineOf(pasted)} has a no-break space, which YAML does not treat as a space.`;
    throw new UserError(`${this.#file.name}, line ${this.lineOf(at)}: ${problem}`, { nextStep: nextStep + hint });
  }
}

export function isSpace(code: number): boolean {
  return code === SPACE || code === TAB;
}

export function isBlank(code: number): boolean {
  return code === SPACE || code === NEWLINE || code === TAB;
}

/** Returns a test for membership in a set of ASCII characters, several times faster than `includes`. */
export function oneOf(characters: string): (code: number) => boolean {
  const table = new Uint8Array(128);
  for (const character of characters) table[character.charCodeAt(0)] = 1;
  return (code) => code < 128 && table[code] === 1;
}
