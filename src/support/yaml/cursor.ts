import { lineAt } from '../decode-text.ts';
import { UserError } from '../errors.ts';

export const TAB = 0x09;
export const NEWLINE = 0x0a;
export const SPACE = 0x20;
export const HASH = 0x23;
export const COLON = 0x3a;
/** Where syntax needs a space, as text pasted from a web page has it. */
const NO_BREAK_SPACE = /(?<=^|[\n :-])\xa0/;

/** A position in one document, whose lines all end in `\n`. */
export class Cursor {
  readonly text: string;
  readonly #file: string;
  readonly #firstLine: number;
  at = 0;
  lineStart = 0;
  /** Where the first token of the current line stands, if that is known. */
  #lineOpensAt = -1;

  constructor(text: string, file: string, firstLine: number) {
    this.text = text;
    this.#file = file;
    this.#firstLine = firstLine;
  }

  get char(): string {
    return this.text.charAt(this.at);
  }

  get atEnd(): boolean {
    return this.at >= this.text.length;
  }

  /** -1 at the end, which so closes every block. */
  get column(): number {
    return this.atEnd ? -1 : this.at - this.lineStart;
  }

  get opensLine(): boolean {
    return this.at === this.#lineOpensAt || this.atEnd;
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
    this.#lineOpensAt = at;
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
    return this.#firstLine + lineAt(this.text, Math.min(at, this.text.length - 1)) - 1;
  }

  fail(problem: string, nextStep: string, at = this.at): never {
    const pasted = this.text.search(NO_BREAK_SPACE);
    const hint = pasted < 0 ? '' : ` Line ${this.lineOf(pasted)} has a no-break space, which is no space to YAML.`;
    throw new UserError(`${this.#file}, line ${this.lineOf(at)}: ${problem}`, { nextStep: nextStep + hint });
  }
}

export function isSpace(code: number): boolean {
  return code === SPACE || code === TAB;
}

export function isBlank(code: number): boolean {
  return code === SPACE || code === NEWLINE || code === TAB;
}
