import { createHash } from 'node:crypto';

/** A repeatable stream of choices. Each part of the soak has its own, so that their timing does not mix them. */
export class Random {
  #seed: string;
  #drawn = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** A whole number, both ends included. */
  between(low: number, high: number): number {
    const bits = createHash('sha256').update(`${this.#seed} ${this.#drawn++}`).digest().readUInt32BE();
    return low + (bits % (high - low + 1));
  }

  pick<T>(choices: T[]): T {
    return choices[this.between(0, choices.length - 1)] as T;
  }
}
