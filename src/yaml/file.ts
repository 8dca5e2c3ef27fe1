import { lineAt } from '../support/newlines.ts';

/** A parsed document, and the line on which it starts. */
export type YamlDocument = { value: unknown; line: number };

/** Computes line numbers lazily, continuing from the previous lookup. */
export class YamlFile {
  readonly text: string;
  readonly name: string;
  #countedTo = 0;
  #line = 1;

  constructor(text: string, name: string) {
    this.text = text;
    this.name = name;
  }

  lineOf(at: number): number {
    if (at < this.#countedTo) [this.#countedTo, this.#line] = [0, 1];
    this.#line += lineAt(this.text.slice(this.#countedTo), at - this.#countedTo) - 1;
    this.#countedTo = at;
    return this.#line;
  }
}
