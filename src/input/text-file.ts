import { UserError } from '../support/errors.ts';

/** `name` is what errors call it. Every line end in `text` is `\n`. */
export type TextFile = { name: string; text: string };

export type Line = { number: number; text: string };

/** One at a time, since a large file's lines would not fit in memory together. */
export function* linesOf(text: string): Generator<Line, undefined> {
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
