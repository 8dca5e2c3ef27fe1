import { UserError } from '../support/errors.ts';

/** `name` is the name to show in errors. Every line end in `text` is `\n`. */
export type TextFile = { name: string; text: string };

export type TextLine = { number: number; text: string };

/** A generator, because an array of a large file's lines would take too much memory. */
export function* linesOf(text: string): Generator<TextLine, undefined> {
  for (let start = 0, number = 1; start < text.length; number++) {
    const newline = text.indexOf('\n', start);
    const end = newline < 0 ? text.length : newline;
    yield { number, text: text.slice(start, end) };
    start = end + 1;
  }
}

export function badLine(file: string, line: number, problem: string, nextStep: string): UserError {
  return new UserError(`${file}, line ${line}: ${problem}`, { nextStep });
}
