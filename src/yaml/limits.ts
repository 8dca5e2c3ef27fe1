import { formatCount } from '../support/text.ts';
import type { Scanner } from './scanner.ts';

export const MAX_DEPTH = 100;
export const MAX_ANCHORS = 100_000;
/** `{},` takes 3 bytes in a file and 64 in memory, so the limit on a file's size is not enough. */
export const MAX_VALUES = 2_000_000;
/** Sizes approximate bytes of memory: a value's text plus this overhead. */
const SCALAR_SIZE = 16;
const COLLECTION_SIZE = 64;
const MAX_ALIASED_SIZE = 128 * 2 ** 20;
/** kubectl refuses a document that is 99% aliases, unless it is small. */
const MAX_ALIASED_RATIO = 100;
const ALWAYS_ALLOWED_SIZE = 2 ** 20;

/** What a value costs each time that an alias repeats it. */
export type AliasCost = { size: number; height: number };

/** Counts the documents, list items and mapping entries of one or more files. */
export class ValueCounter {
  #count = 0;

  add(scanner: Scanner, at = scanner.at): void {
    if (++this.#count <= MAX_VALUES) return;
    const nextStep = 'Check that it is the right file, or split it over several runs.';
    scanner.fail(`there are more than ${formatCount(MAX_VALUES)} values by here`, nextStep, at);
  }
}

/** Enforces the limits on nesting depth and alias expansion across a whole file. */
export class LimitChecker {
  #depth = 0;
  #deepest = 0;
  #written = 0;
  #aliased = 0;
  readonly values: ValueCounter;

  constructor(values = new ValueCounter()) {
    this.values = values;
  }

  enter(scanner: Scanner): void {
    this.#written += COLLECTION_SIZE;
    this.#reach(++this.#depth, scanner);
  }

  leave(): void {
    this.#depth--;
  }

  countScalar(length: number): void {
    this.#written += SCALAR_SIZE + length;
  }

  countAlias({ size, height }: AliasCost, scanner: Scanner): void {
    this.#reach(this.#depth + height, scanner);
    this.#aliased += size;
    const allowed = Math.min(Math.max(this.#written * MAX_ALIASED_RATIO, ALWAYS_ALLOWED_SIZE), MAX_ALIASED_SIZE);
    if (this.#aliased > allowed) scanner.fail('aliases expand to too much data', 'Use fewer aliases of aliases.');
  }

  measure<T>(read: () => T): AliasCost & { value: T } {
    const sizeBefore = this.#written + this.#aliased;
    const deepestBefore = this.#deepest;
    this.#deepest = this.#depth;
    const value = read();
    const height = this.#deepest - this.#depth;
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return { value, height, size: this.#written + this.#aliased - sizeBefore };
  }

  #reach(depth: number, scanner: Scanner): void {
    if (depth > MAX_DEPTH) refuseDepth(scanner, scanner.at);
    if (depth > this.#deepest) this.#deepest = depth;
  }
}

export function refuseDepth(scanner: Scanner, at: number): never {
  return scanner.fail(`values are nested more than ${MAX_DEPTH} deep`, 'Flatten them.', at);
}

export function refuseLongNumber(scanner: Scanner, at: number): never {
  return scanner.fail('a number has too many digits to be sent exactly', 'Put it in quotes, or use a smaller one.', at);
}
