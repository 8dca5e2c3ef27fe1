/** Limits how much work runs at once. Permits are granted first come, first served. */
export class Semaphore {
  #free: number;
  readonly #waiters = new Set<() => void>();

  constructor(permits: number) {
    this.#free = permits;
  }

  /** Resolves to a function that releases the permit, and may be called more than once. */
  async acquire(): Promise<() => void> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiters.add(resolve));
    let isHeld = true;
    return () => {
      if (isHeld) this.#release();
      isHeld = false;
    };
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    const release = await this.acquire();
    return work().finally(release);
  }

  #release(): void {
    const [next] = this.#waiters;
    if (next && this.#waiters.delete(next)) next();
    else this.#free++;
  }
}
