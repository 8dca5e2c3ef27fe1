import type { Cursor } from './cursor.ts';

export const MAX_DEPTH = 100;
export const MAX_ANCHORS = 100_000;
/** Sizes are rough bytes of memory: a value's text, plus this. */
const SCALAR_SIZE = 16;
const COLLECTION_SIZE = 64;
const MAX_ALIASED_SIZE = 128 * 2 ** 20;
/** kubectl refuses a document that is 99% aliases, unless it is small. */
const MAX_ALIASED_RATIO = 100;
const ALWAYS_ALLOWED_SIZE = 2 ** 20;

/** What a value costs each time that an alias repeats it. */
export type Extent = { size: number; height: number };

/** Keeps a whole file within the limits on nesting and on what its aliases expand to. */
export class Limits {
  #depth = 0;
  #deepest = 0;
  #written = 0;
  #aliased = 0;

  enter(cursor: Cursor): void {
    this.#written += COLLECTION_SIZE;
    this.#reach(++this.#depth, cursor);
  }

  leave(): void {
    this.#depth--;
  }

  countScalar(length: number): void {
    this.#written += SCALAR_SIZE + length;
  }

  countAlias({ size, height }: Extent, cursor: Cursor): void {
    this.#reach(this.#depth + height, cursor);
    this.#aliased += size;
    const allowed = Math.min(Math.max(this.#written * MAX_ALIASED_RATIO, ALWAYS_ALLOWED_SIZE), MAX_ALIASED_SIZE);
    if (this.#aliased > allowed) cursor.fail('aliases expand to too much', 'Use fewer aliases of aliases.');
  }

  measure<T>(read: () => T): Extent & { value: T } {
    const sizeBefore = this.#written + this.#aliased;
    const deepestBefore = this.#deepest;
    this.#deepest = this.#depth;
    const value = read();
    const height = this.#deepest - this.#depth;
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return { value, height, size: this.#written + this.#aliased - sizeBefore };
  }

  #reach(depth: number, cursor: Cursor): void {
    if (depth > MAX_DEPTH) refuseDepth(cursor, cursor.at);
    if (depth > this.#deepest) this.#deepest = depth;
  }
}

export function refuseDepth(cursor: Cursor, at: number): never {
  return cursor.fail(`values are nested more than ${MAX_DEPTH} deep`, 'Flatten them.', at);
}

export function refuseLongNumber(cursor: Cursor, at: number): never {
  return cursor.fail('a number has too many digits to be sent exactly', 'Put it in quotes, or use a smaller one.', at);
}
